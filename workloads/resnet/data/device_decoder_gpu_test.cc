#include "workloads/resnet/data/device_decoder.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/data/decode.h"
#include "common/data/drawn_images.h"
#include "common/data/image_files.h"
#include "common/data/resize.h"
#include "common/logging/journal.h"
#include "common/testing/gpu.h"
#include "common/testing/images.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::resnet {
namespace {

constexpr ImageSize kOutput = {40, 24};

// In turn: the whole image, a part, and a window that reaches past two edges.
CropRegion Choose(int64_t i, ImageSize size) {
  const Rectangle whole = {0, 0, size.width, size.height};
  if (i % 3 == 0) return {whole, {0, 0, 1.0 * size.width, 1.0 * size.height}};
  if (i % 3 == 1) return {{5, 3, 17, 20}, {0, 0, 17, 20}};
  return {whole, {-2.5, 4.25, 0.75 * size.width, 1.0 * size.height}};
}

class DeviceDecoderTest : public testing::Test {
 protected:
  void Add(Encoding encoding, int count) {
    for (int i = 0; i < count; ++i) {
      const int number = paths_.size();
      paths_.emplace_back(folder_.Write(absl::StrCat(number),
                                        DrawImage({33 + 7 * number, 300 - 3 * number}, encoding)));
    }
  }

  void ExpectToMatchTheHost(bool antialias, int levels) {
    const absl::StatusOr<torch::Tensor> actual = decoder_.Read(paths_, Choose, kOutput, antialias);
    ASSERT_THAT(actual, IsOk());
    const torch::Tensor expected = torch::empty({kOutput.height, kOutput.width, 3}, torch::kByte);
    for (size_t i = 0; i < paths_.size(); ++i) {
      Image image = *DecodeImage(*ReadImageFile(paths_[i]));
      const CropRegion crop = Choose(i, image.size());
      image.Crop(crop.part);
      Resize(image, crop.window, kOutput, {.antialias = antialias}, expected.data_ptr<uint8_t>());
      EXPECT_LE(MaxPixelDifference((*actual)[i].cpu(), expected), levels) << "image " << i;
    }
  }

  const torch::Device device_ = TestGpu();
  Journal journal_{nullptr};
  DeviceDecoder decoder_{device_, /*use_nvjpeg=*/device_.is_cuda(), journal_};
  const TemporaryFolder folder_;
  std::vector<ImageFile> paths_;
};

TEST_F(DeviceDecoderTest, ResizesAsTheHostDoes) {
  Add(Encoding::kPng, 70);
  ExpectToMatchTheHost(/*antialias=*/true, /*levels=*/1);
  ExpectToMatchTheHost(/*antialias=*/false, /*levels=*/1);
}

// Two decoders round differently in the transform, in the chroma and in the colour conversion.
constexpr int kLevelsBetweenDecoders = 8;

TEST_F(DeviceDecoderTest, NvjpegTakesOrdinaryFiles) {
  if (!device_.is_cuda()) GTEST_SKIP() << "needs a GPU";
  RecordProperty("detail", decoder_.description());
  Add(Encoding::kJpeg, 66);
  Add(Encoding::kGreyJpeg, 3);
  ExpectToMatchTheHost(/*antialias=*/true, kLevelsBetweenDecoders);
  EXPECT_EQ(decoder_.decoded_on_host(), 0);
}

TEST_F(DeviceDecoderTest, TheHostDecodesWhatNvjpegRefuses) {
  for (const Encoding encoding : {Encoding::kJpeg, Encoding::kCmykJpeg, Encoding::kProgressiveJpeg,
                                  Encoding::kPng, Encoding::kGreyJpeg}) {
    Add(encoding, 3);
  }
  ExpectToMatchTheHost(/*antialias=*/true, kLevelsBetweenDecoders);
  EXPECT_GE(decoder_.decoded_on_host(), 6);
  paths_.emplace_back(folder_.Write("broken.jpg", "\xFF\xD8\xFF"));
  EXPECT_THAT(decoder_.Read(paths_, Choose, kOutput, true), IsBadInputNaming("broken.jpg"));
}

}  // namespace
}  // namespace trainmark::resnet
