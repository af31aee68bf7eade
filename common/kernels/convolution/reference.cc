#include <utility>

#include "common/kernels/convolution/convolution.h"

namespace trainmark {

std::pair<torch::Tensor, Padding> PadEvenly(const torch::Tensor& input, const Padding& padding) {
  if (padding.top == padding.bottom && padding.left == padding.right) return {input, padding};
  return {torch::constant_pad_nd(input, {padding.left, padding.right, padding.top, padding.bottom}),
          {}};
}

torch::Tensor ConvolutionReference(const torch::Tensor& input, const torch::Tensor& weight,
                                   int64_t stride, const Padding& padding) {
  const auto [x, around] = PadEvenly(input, padding);
  // With AVX2, oneDNN writes past a buffer in the gradient of a strided 1x1 convolution of fewer
  // than eight channels. Taking every stride-th pixel first gives the same result.
  if (x.is_cpu() && stride > 1 && weight.size(2) == 1 && weight.size(1) < 8 && around.top == 0 &&
      around.left == 0) {
    return torch::conv2d(x.slice(2, 0, {}, stride).slice(3, 0, {}, stride), weight);
  }
  return torch::conv2d(x, weight, {}, stride, {around.top, around.left});
}

}  // namespace trainmark
