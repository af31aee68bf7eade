#ifndef TRAINMARK_COMMON_KERNELS_BIAS_RELU_H_
#define TRAINMARK_COMMON_KERNELS_BIAS_RELU_H_

#include "common/kernels/activation.h"
#include "torch/types.h"

namespace trainmark {

// What follows a convolution: x + bias + residual, and then the ReLU if there is one. It is
// differentiable, and overwrites and returns `x`.
//   x, residual: [N, C, H, W] of one type. `residual` may be undefined. bias: [C], fp32.
// The fast versions make one pass over channels-last memory, and round once. So does the GPU's
// backward, the sum for the bias included. The CPU's takes fp32 and bf16, with C a multiple of 16;
// the GPU's also fp16, and multiples of 8.
torch::Tensor BiasAddRelu(torch::Tensor x, const torch::Tensor& bias, const torch::Tensor& residual,
                          bool relu);

// The same, at the end of a residual block.
Forked BiasAddReluForked(torch::Tensor x, const torch::Tensor& bias, const torch::Tensor& residual,
                         bool relu);

torch::Tensor BiasAddReluReference(torch::Tensor x, const torch::Tensor& bias,
                                   const torch::Tensor& residual, bool relu);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BIAS_RELU_H_
