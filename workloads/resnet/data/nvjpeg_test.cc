// nvjpeg.cc and the device's decoder, on a CPU, against a stand-in for NVIDIA's library that fails
// on request. The definitions below take the place of the library's, and are checked against its
// header, so this test needs --config=cuda.

#include <nvjpeg.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/data/decode.h"
#include "common/data/drawn_images.h"
#include "common/data/image_files.h"
#include "common/logging/journal.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "workloads/resnet/data/device_decoder.h"

struct nvjpegJpegState {
  int batch = 0;
  std::atomic<int> users = 0;
};

namespace {

struct Library {
  nvjpegStatus_t hardware = NVJPEG_STATUS_SUCCESS;
  nvjpegStatus_t hybrid = NVJPEG_STATUS_SUCCESS;
  nvjpegStatus_t decoding = NVJPEG_STATUS_SUCCESS;
  int company = 1;  // A call to decode waits, for a while, until so many are under way.
} library;

std::atomic<int> calls_under_way = 0;
std::atomic<int> most_calls_under_way = 0;

trainmark::Image Decoded(const unsigned char* data, size_t length) {
  return *trainmark::DecodeImage({reinterpret_cast<const char*>(data), length});
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
nvjpegStatus_t nvjpegCreateEx(nvjpegBackend_t backend, nvjpegDevAllocator_t* /*device*/,
                              nvjpegPinnedAllocator_t* /*pinned*/, unsigned /*flags*/,
                              nvjpegHandle_t* /*handle*/) {
  return backend == NVJPEG_BACKEND_HARDWARE ? library.hardware : library.hybrid;
}

nvjpegStatus_t nvjpegJpegStateCreate(nvjpegHandle_t /*handle*/, nvjpegJpegState_t* state) {
  *state = new nvjpegJpegState;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegJpegStateDestroy(nvjpegJpegState_t state) {
  delete state;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegJpegStreamCreate(nvjpegHandle_t /*handle*/, nvjpegJpegStream_t* /*stream*/) {
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegGetImageInfo(nvjpegHandle_t /*handle*/, const unsigned char* data,
                                  size_t length, int* components,
                                  nvjpegChromaSubsampling_t* subsampling, int* widths,
                                  int* heights) {
  const trainmark::ImageSize size = Decoded(data, length).size();
  *components = 3;
  *subsampling = NVJPEG_CSS_420;
  *widths = size.width;
  *heights = size.height;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegJpegStreamParseHeader(nvjpegHandle_t /*handle*/, const unsigned char* /*data*/,
                                           size_t /*length*/, nvjpegJpegStream_t /*stream*/) {
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegDecodeBatchedSupported(nvjpegHandle_t /*handle*/,
                                            nvjpegJpegStream_t /*stream*/, int* unsupported) {
  *unsupported = 0;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegDecodeBatchedInitialize(nvjpegHandle_t /*handle*/, nvjpegJpegState_t state,
                                             int batch, int /*threads*/,
                                             nvjpegOutputFormat_t /*format*/) {
  state->batch = batch;
  return NVJPEG_STATUS_SUCCESS;
}

nvjpegStatus_t nvjpegDecodeBatched(nvjpegHandle_t /*handle*/, nvjpegJpegState_t state,
                                   const unsigned char* const* data, const size_t* lengths,
                                   nvjpegImage_t* outputs, cudaStream_t /*stream*/) {
  EXPECT_EQ(++state->users, 1) << "two threads share a state";
  most_calls_under_way = std::max<int>(++calls_under_way, most_calls_under_way);
  for (int i = 0; i < 1000 && most_calls_under_way < library.company; ++i)
    absl::SleepFor(absl::Milliseconds(10));
  for (int i = 0; i < state->batch && library.decoding == NVJPEG_STATUS_SUCCESS; ++i) {
    trainmark::Image image = Decoded(data[i], lengths[i]);
    for (int y = 0; y < image.size().height; ++y) {
      std::memcpy(outputs[i].channel[0] + y * outputs[i].pitch[0], image.row(y),
                  3 * image.size().width);
    }
  }
  --calls_under_way;
  --state->users;
  return library.decoding;
}
// NOLINTEND(readability-identifier-naming)

namespace trainmark::resnet {
namespace {

using testing::HasSubstr;

class NvjpegTest : public testing::Test {
 protected:
  NvjpegTest() {
    library = {};
    for (int i = 0; i < 12; ++i) {
      paths_.emplace_back(folder_.Write(
          absl::StrCat(i), DrawImage({40 + i, 30}, i == 5 ? Encoding::kPng : Encoding::kJpeg)));
    }
  }

  DeviceDecoder Create(bool use_nvjpeg = true) { return {torch::kCPU, use_nvjpeg, journal_}; }

  torch::Tensor Read(DeviceDecoder& decoder) const {
    const auto whole = [](int64_t /*i*/, ImageSize size) {
      return CropRegion{{0, 0, size.width, size.height},
                        {0, 0, 1.0 * size.width, 1.0 * size.height}};
    };
    return decoder.Read(paths_, whole, {16, 16}, /*antialias=*/true).value();
  }

  void ExpectTheHostsPixels(DeviceDecoder& decoder) {
    DeviceDecoder host = Create(/*use_nvjpeg=*/false);
    EXPECT_TRUE(Read(decoder).equal(Read(host)));
  }

  const TemporaryFolder folder_;
  std::vector<ImageFile> paths_;
  std::ostringstream said_;
  Journal journal_{&said_};
};

TEST_F(NvjpegTest, NamesTheFileThatItLeavesToTheHost) {
  DeviceDecoder decoder = Create();
  ExpectTheHostsPixels(decoder);
  EXPECT_EQ(decoder.description(), "nvJPEG on the card's decoder unit");
  EXPECT_EQ(said_.str(),
            "note: nvJPEG has left 1 of 12 images to the host, such as " + paths_[5].name + "\n");
}

TEST_F(NvjpegTest, SaysWhyItDoesWithoutTheDecoderUnit) {
  library.hardware = NVJPEG_STATUS_ARCH_MISMATCH;
  EXPECT_THAT(Create().description(), HasSubstr("a card without a decoder unit"));
  library.hardware = NVJPEG_STATUS_INTERNAL_ERROR;
  EXPECT_THAT(Create().description(), HasSubstr("libnvcuvid.so.1"));
  library.hybrid = NVJPEG_STATUS_NOT_INITIALIZED;
  EXPECT_THAT([&] { Create(); }, testing::ThrowsMessage<c10::Error>(HasSubstr("nvjpegCreateEx")));
}

TEST_F(NvjpegTest, ABatchThatItRefusesGoesToTheHostAndIsCounted) {
  library.decoding = NVJPEG_STATUS_BAD_JPEG;
  DeviceDecoder decoder = Create();
  ExpectTheHostsPixels(decoder);
  EXPECT_THAT(said_.str(), HasSubstr("has left 10 of 12 images"));
}

TEST_F(NvjpegTest, AFailureOfTheCardIsAnErrorAndFreesItsState) {
  library.decoding = NVJPEG_STATUS_EXECUTION_FAILED;
  DeviceDecoder decoder = Create();
  for (int i = 0; i <= DeviceDecoder::kLanes; ++i) {
    EXPECT_THAT([&] { Read(decoder); },
                testing::ThrowsMessage<c10::Error>(HasSubstr("fast_paths.off=nvjpeg")));
  }
}

TEST_F(NvjpegTest, SeveralThreadsDecodeAtOnceEachWithItsOwnState) {
  library.company = DeviceDecoder::kLanes;
  DeviceDecoder decoder = Create();
  std::vector<std::jthread> threads(2 * DeviceDecoder::kLanes);
  for (std::jthread& thread : threads) thread = std::jthread([&] { Read(decoder); });
  threads.clear();
  EXPECT_EQ(most_calls_under_way, DeviceDecoder::kLanes);
}

}  // namespace
}  // namespace trainmark::resnet
