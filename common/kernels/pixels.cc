#include "common/kernels/pixels.h"

#include "ATen/autocast_mode.h"
#include "absl/log/absl_check.h"
#include "common/kernels/choice.h"
#include "common/kernels/gpu/pixels.h"
#include "common/kernels/launch.h"

namespace trainmark {

torch::Tensor NormalizePixels(const torch::Tensor& pixels, const torch::Tensor& mirror,
                              const torch::Tensor& mean, const torch::Tensor& deviation) {
  const torch::Device device = pixels.device();
  if (!UseFast(Kernel::kPixels, device)) {
    return NormalizePixelsReference(pixels, mirror, mean, deviation);
  }
  ABSL_CHECK(pixels.is_contiguous() && pixels.size(3) == 3);
  ABSL_CHECK(!mirror.defined() || (mirror.is_contiguous() && mirror.numel() == pixels.size(0)));
  const torch::Dtype type = at::autocast::is_autocast_enabled(device.type())
                                ? at::autocast::get_autocast_dtype(device.type())
                                : torch::kFloat;
  const torch::Tensor output = torch::empty_like(pixels, type);
  WithStorageType(type, [&]<typename T>() {
    Launch(device, pixels.size(0) * pixels.size(1),
           gpu::NormalizePixels<T>{.height = static_cast<int>(pixels.size(1)),
                                   .width = static_cast<int>(pixels.size(2)),
                                   .pixels = pixels.const_data_ptr<uint8_t>(),
                                   .mirror = DataAs<bool>(mirror),
                                   .mean = mean.const_data_ptr<float>(),
                                   .deviation = deviation.const_data_ptr<float>(),
                                   .output = DataAs<T>(output)});
  });
  return output.permute({0, 3, 1, 2});
}

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation) {
  const torch::Tensor shown =
      mirror.defined() ? torch::where(mirror.view({-1, 1, 1, 1}), pixels.flip(2), pixels) : pixels;
  // A whole row of pixels at a time vectorises, where three channels would not.
  const int64_t width = pixels.size(2);
  return shown.to(torch::kFloat)
      .sub_(mean.repeat({width, 1}))
      .div_(deviation.repeat({width, 1}))
      .permute({0, 3, 1, 2});
}

}  // namespace trainmark
