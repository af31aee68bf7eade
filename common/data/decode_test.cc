#include "common/data/decode.h"

#include <string>

#include "common/base/files.h"
#include "common/base/random.h"
#include "common/data/image_listing.h"
#include "common/logging/journal.h"
#include "common/testing/images.h"
#include "common/testing/oracle.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

class OddImagesTest : public testing::Test {
 protected:
  void SetUp() override {
    if (SampleData().empty()) GTEST_SKIP() << "TRAINMARK_SAMPLE_DATA is not set";
    Journal silent(nullptr);
    const auto images = ListImages({{SampleData() / "odd-images"}}, {{}, silent});
    for (const ImageFile& image : images.value()) files_.push_back(image.name);
    ASSERT_FALSE(files_.empty());
  }

  std::vector<std::string> files_;
};

TEST_F(OddImagesTest, EveryFileMatchesPillow) {
  const auto expected = RunOracle({SampleData() / "odd-images"}).tensors;
  ASSERT_EQ(expected.size(), files_.size());
  for (const std::string& file : files_) {
    absl::StatusOr<Image> image = DecodeImage(*ReadFile(file));
    ASSERT_THAT(image.status(), IsOk()) << file;
    const torch::Tensor pixels = ToTensor(*std::move(image));
    ASSERT_EQ(pixels.sizes(), expected.at(file).sizes()) << file;
    EXPECT_LE(MaxPixelDifference(pixels, expected.at(file)), 2) << file;
  }
}

TEST_F(OddImagesTest, ACropIsThatPartOfTheWhole) {
  RandomStream random(RandomKey(1, "crop"), 0, 0);
  for (const std::string& file : files_) {
    const std::string bytes = *ReadFile(file);
    const torch::Tensor whole = ToTensor(DecodeImage(bytes).value());
    for (int i = 0; i < 10; ++i) {
      Rectangle part;
      part.left = random.Below(whole.size(1));
      part.top = random.Below(whole.size(0));
      part.width = 1 + random.Below(whole.size(1) - part.left);
      part.height = 1 + random.Below(whole.size(0) - part.top);
      const torch::Tensor crop =
          ToTensor(DecodeImage(bytes, [&](ImageSize) { return part; }).value());
      EXPECT_EQ(MaxPixelDifference(
                    crop, whole.narrow(0, part.top, part.height).narrow(1, part.left, part.width)),
                0)
          << file;
    }
  }
}

TEST_F(OddImagesTest, HalfAFileIsBroken) {
  for (const std::string& file : files_) {
    const std::string bytes = *ReadFile(file);
    EXPECT_THAT(DecodeImage(bytes.substr(0, bytes.size() / 2)).status(), IsBadInputNaming("broken"))
        << file;
  }
}

TEST_F(OddImagesTest, StrayBytesInAJpegAreHarmlessAndHideNoDamage) {
  for (const std::string& file : files_) {
    const std::string clean = *ReadFile(file);
    if (!clean.starts_with("\xFF\xD8")) continue;
    // An empty comment, and then bytes that belong to no segment.
    const std::string stray = std::string("\xFF\xD8\xFF\xFE\0\2stray", 11) + clean.substr(2);
    EXPECT_TRUE(ToTensor(DecodeImage(stray).value()).equal(ToTensor(DecodeImage(clean).value())))
        << file;
    EXPECT_THAT(DecodeImage(stray.substr(0, stray.size() - 20)).status(),
                IsBadInputNaming("broken"))
        << file;
  }
}

TEST(DecodeImageTest, SaysWhatAFileIsNot) {
  EXPECT_THAT(DecodeImage("").status(), IsBadInputNaming("empty"));
  EXPECT_THAT(DecodeImage("GIF89a").status(), IsBadInputNaming("broken"));
  EXPECT_THAT(DecodeImage("<svg/>").status(), IsBadInputNaming("not JPEG, PNG"));
  EXPECT_THAT(DecodeImage("....ftypheic").status(), IsBadInputNaming("HEIC", "convert it"));
  EXPECT_THAT(DecodeImage("\xFF\xD8\xFF").status(), IsBadInputNaming("broken JPEG"));
  EXPECT_THAT(DecodeImage("\x89PNG").status(), IsBadInputNaming("broken PNG"));
}

}  // namespace
}  // namespace trainmark
