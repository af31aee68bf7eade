#include "common/kernels/pixels.h"

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/gpu/pixels.h"
#include "common/kernels/launch.h"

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

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation,
                                       int channels) {
  const torch::Tensor shown =
      mirror.defined() ? torch::where(mirror.view({-1, 1, 1, 1}), pixels.flip(2), pixels) : pixels;
  // A whole row of pixels at a time vectorises, where three channels would not.
  const int64_t width = pixels.size(2);
  torch::Tensor values =
      shown.to(torch::kFloat).sub_(mean.repeat({width, 1})).div_(deviation.repeat({width, 1}));
  if (channels > 3) values = torch::constant_pad_nd(values, {0, channels - 3});
  return values.permute({0, 3, 1, 2});
}

int InputChannelsFor(torch::Device device) { return ActsAsGpu(device) ? 4 : 3; }

}  // namespace trainmark
