#include "common/kernels/pixels/pixels.h"

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "common/kernels/pixels/gpu.h"

namespace trainmark {
namespace {

const FastPath kPixels({.name = "pixels", .on_gpu = true});

}  // namespace

torch::Tensor NormalizePixels(const torch::Tensor& pixels, const torch::Tensor& mirror,
                              const torch::Tensor& mean, const torch::Tensor& deviation,
                              int channels) {
  const torch::Device device = pixels.device();
  kPixels.Qualify({}, [&](const Tensors& /*none*/) -> Tensors {
    return {NormalizePixels(pixels, mirror, mean, deviation, channels)};
  });
  if (!kPixels.IsOn(device)) {
    return NormalizePixelsReference(pixels, mirror, mean, deviation, channels);
  }
  ABSL_CHECK(pixels.is_contiguous() && pixels.size(3) == 3);
  ABSL_CHECK(!mirror.defined() || (mirror.is_contiguous() && mirror.numel() == pixels.size(0)));
  const torch::Dtype type = AutocastType(device);
  const torch::Tensor output =
      pixels.new_empty({pixels.size(0), pixels.size(1), pixels.size(2), channels}, type);
  WithStorageType(type, [&]<typename T>() {
    Launch(device, pixels.size(0) * pixels.size(1),
           gpu::NormalizePixels<T>{.channels = channels,
                                   .height = static_cast<int>(pixels.size(1)),
                                   .width = static_cast<int>(pixels.size(2)),
                                   .pixels = pixels.const_data_ptr<uint8_t>(),
                                   .mirror = DataAs<bool>(mirror),
                                   .mean = mean.const_data_ptr<float>(),
                                   .deviation = deviation.const_data_ptr<float>(),
                                   .output = DataAs<T>(output)},
           {pixels, mirror, mean, deviation, output});
  });
  return output.permute({0, 3, 1, 2});
}

int InputChannelsFor(torch::Device device) { return ActsAsGpu(device) ? 4 : 3; }

}  // namespace trainmark
