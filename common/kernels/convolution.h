#ifndef TRAINMARK_COMMON_KERNELS_CONVOLUTION_H_
#define TRAINMARK_COMMON_KERNELS_CONVOLUTION_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Rows and columns of zeros around an image.
struct Padding {
  int64_t top = 0;
  int64_t left = 0;
  int64_t bottom = 0;
  int64_t right = 0;
};

// Differentiable 2-D convolution without bias. Both tensors are best kept channels-last.
//   input: [N, C, H, W]. weight: [K, C, R, R].
// The fast version is for a CPU, in fp32 or under bf16 autocast.
torch::Tensor Convolution(const torch::Tensor& input, const torch::Tensor& weight, int64_t stride,
                          const Padding& padding);

torch::Tensor ConvolutionReference(const torch::Tensor& input, const torch::Tensor& weight,
                                   int64_t stride, const Padding& padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CONVOLUTION_H_
