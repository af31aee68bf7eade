#include "common/kernels/pixels/pixels.h"

namespace trainmark {

torch::Tensor NormalizePixelsReference(const torch::Tensor& pixels, const torch::Tensor& mirror,
                                       const torch::Tensor& mean, const torch::Tensor& deviation,
                                       int channels) {
  const torch::Tensor shown =
      mirror.defined() ? torch::where(mirror.view({-1, 1, 1, 1}), pixels.flip(2), pixels) : pixels;
  // Broadcasting over a whole row of pixels vectorises, whereas broadcasting over three channels
  // would not.
  const int64_t width = pixels.size(2);
  torch::Tensor values =
      shown.to(torch::kFloat).sub_(mean.repeat({width, 1})).div_(deviation.repeat({width, 1}));
  if (channels > 3) values = torch::constant_pad_nd(values, {0, channels - 3});
  return values.permute({0, 3, 1, 2});
}

}  // namespace trainmark
