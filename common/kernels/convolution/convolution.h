// 2-D convolution with square kernels and possibly asymmetric padding.

#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_CONVOLUTION_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_CONVOLUTION_H_

#include <cstdint>
#include <utility>

#include "torch/types.h"

namespace trainmark {

// Rows and columns of zeros around an image.
struct Padding {
  int64_t top = 0;
  int64_t left = 0;
  int64_t bottom = 0;
  int64_t right = 0;
};

// Differentiable convolution without bias. It is fastest if both tensors are channels-last.
//   input: [N, C, H, W]. weight: [K, C, R, R]. Returns [N, K, H', W'].
// The fast version is for a CPU, in fp32 or under bf16 autocast.
torch::Tensor Convolution(const torch::Tensor& input, const torch::Tensor& weight, int64_t stride,
                          const Padding& padding);

torch::Tensor ConvolutionReference(const torch::Tensor& input, const torch::Tensor& weight,
                                   int64_t stride, const Padding& padding);

// ATen supports only symmetric padding. Returns an input and a symmetric padding that are
// equivalent to the arguments. If `padding` is asymmetric, the returned input is a padded copy.
std::pair<torch::Tensor, Padding> PadEvenly(const torch::Tensor& input, const Padding& padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_CONVOLUTION_H_
