#include "common/data/nvjpeg.h"

#include <nvjpeg.h>

#include <optional>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "c10/util/Exception.h"
#include "common/data/decode.h"
#include "common/data/image.h"
#include "common/device/cuda.h"

namespace trainmark {
namespace {

void Check(nvjpegStatus_t status, const char* call) {
  TORCH_CHECK(status == NVJPEG_STATUS_SUCCESS, call, " failed with status ",
              static_cast<int>(status), "; fast_paths.off=nvjpeg decodes on the CPU");
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, nvjpegStatus_t (*)(Handle)>;

class BatchDecoder final : public Nvjpeg {
 public:
  explicit BatchDecoder(torch::Device device) : device_(device) {
    nvjpegHandle_t library = nullptr;
    const auto create = [&](nvjpegBackend_t backend) {
      // Without this flag nvJPEG repeats chroma samples, whereas libjpeg interpolates them.
      return nvjpegCreateEx(backend, nullptr, nullptr, NVJPEG_FLAGS_UPSAMPLING_WITH_INTERPOLATION,
                            &library);
    };
    unit_status_ = create(NVJPEG_BACKEND_HARDWARE);
    if (unit_status_ != NVJPEG_STATUS_SUCCESS)
      Check(create(NVJPEG_BACKEND_GPU_HYBRID), "nvjpegCreateEx");
    library_.reset(library);
    nvjpegJpegState_t state = nullptr;
    Check(nvjpegJpegStateCreate(library_.get(), &state), "nvjpegJpegStateCreate");
    state_.reset(state);
    nvjpegJpegStream_t header = nullptr;
    Check(nvjpegJpegStreamCreate(library_.get(), &header), "nvjpegJpegStreamCreate");
    header_.reset(header);
  }

  std::string Describe() const override {
    if (unit_status_ == NVJPEG_STATUS_SUCCESS) return "nvJPEG on the card's decoder unit";
    if (unit_status_ == NVJPEG_STATUS_ARCH_MISMATCH)
      return "nvJPEG, on a card without a decoder unit";
    return absl::StrFormat(
        "nvJPEG without the decoder unit, which failed to start with status %d; it needs "
        "libnvcuvid.so.1, which a container has with NVIDIA_DRIVER_CAPABILITIES=compute,video",
        static_cast<int>(unit_status_));
  }

  std::vector<torch::Tensor> Decode(std::span<const std::string> files) override {
    std::vector<torch::Tensor> images(files.size());
    std::vector<const uint8_t*> data;
    std::vector<size_t> lengths;
    std::vector<nvjpegImage_t> outputs;
    for (size_t i = 0; i < files.size(); ++i) {
      const std::optional<ImageSize> size = SizeIfSupported(files[i]);
      if (!size) continue;
      images[i] =
          torch::empty({size->height, size->width, 3}, torch::dtype(torch::kByte).device(device_));
      data.push_back(Bytes(files[i]));
      lengths.push_back(files[i].size());
      outputs.push_back(
          {.channel = {images[i].data_ptr<uint8_t>()}, .pitch = {size_t{3} * size->width}});
    }
    if (data.empty()) return images;

    Check(nvjpegDecodeBatchedInitialize(library_.get(), state_.get(), data.size(),
                                        /*max_cpu_threads=*/1, NVJPEG_OUTPUT_RGBI),
          "nvjpegDecodeBatchedInitialize");
    const nvjpegStatus_t status = nvjpegDecodeBatched(
        library_.get(), state_.get(), data.data(), lengths.data(), outputs.data(),
        static_cast<cudaStream_t>(device_.is_cuda() ? cuda::CurrentStream(device_) : nullptr));
    if (status == NVJPEG_STATUS_ALLOCATOR_FAILURE || status == NVJPEG_STATUS_EXECUTION_FAILED) {
      Check(status, "nvjpegDecodeBatched");
    }
    // Unusual files cause many kinds of error, and nvJPEG does not say which file failed, so the
    // whole batch is rejected.
    if (status != NVJPEG_STATUS_SUCCESS) return std::vector<torch::Tensor>(files.size());
    return images;
  }

 private:
  static const uint8_t* Bytes(std::string_view file) {
    return reinterpret_cast<const uint8_t*>(file.data());
  }

  std::optional<ImageSize> SizeIfSupported(std::string_view file) {
    const auto ok = [](nvjpegStatus_t status) { return status == NVJPEG_STATUS_SUCCESS; };
    int components = 0;
    nvjpegChromaSubsampling_t subsampling = NVJPEG_CSS_UNKNOWN;
    int widths[NVJPEG_MAX_COMPONENT] = {};
    int heights[NVJPEG_MAX_COMPONENT] = {};
    int unsupported = 1;
    const bool supported =
        file.starts_with("\xFF\xD8\xFF") &&
        ok(nvjpegGetImageInfo(library_.get(), Bytes(file), file.size(), &components, &subsampling,
                              widths, heights)) &&
        (components == 1 || components == 3) && subsampling != NVJPEG_CSS_UNKNOWN &&
        int64_t{widths[0]} * heights[0] <= kMaxImagePixels &&
        ok(nvjpegJpegStreamParseHeader(library_.get(), Bytes(file), file.size(), header_.get())) &&
        ok(nvjpegDecodeBatchedSupported(library_.get(), header_.get(), &unsupported)) &&
        unsupported == 0;
    if (!supported) return std::nullopt;
    return ImageSize{widths[0], heights[0]};
  }

  torch::Device device_;
  nvjpegStatus_t unit_status_;
  Owned<nvjpegHandle_t> library_{nullptr, nvjpegDestroy};
  Owned<nvjpegJpegState_t> state_{nullptr, nvjpegJpegStateDestroy};
  Owned<nvjpegJpegStream_t> header_{nullptr, nvjpegJpegStreamDestroy};
};

}  // namespace

std::unique_ptr<Nvjpeg> Nvjpeg::Create(torch::Device device) {
  return std::make_unique<BatchDecoder>(device);
}

std::string Nvjpeg::Version() {
  std::vector<int> numbers;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    Check(nvjpegGetProperty(part, &numbers.emplace_back()), "nvjpegGetProperty");
  }
  return absl::StrJoin(numbers, ".");
}

}  // namespace trainmark
