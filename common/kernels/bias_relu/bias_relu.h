// The fused bias, residual addition and ReLU that follow a convolution.

#ifndef TRAINMARK_COMMON_KERNELS_BIAS_RELU_BIAS_RELU_H_
#define TRAINMARK_COMMON_KERNELS_BIAS_RELU_BIAS_RELU_H_

#include "common/kernels/activation.h"
#include "torch/types.h"

namespace trainmark {

// Computes x + bias + residual, and applies a ReLU if `relu` is true. It is differentiable. It may
// overwrite `x`, and returns the result.
//   x, residual: [N, C, H, W] of one type. `residual` may be undefined. bias: [C], fp32.
//
// The fast versions make one pass over channels-last memory, and round only once. The GPU's
// backward is also one pass, including the sum for the bias's gradient. The CPU version supports
// fp32 and bf16, with C a multiple of 16. The GPU version also supports fp16, and needs C to be a
// multiple of 8.
torch::Tensor BiasAddRelu(torch::Tensor x, const torch::Tensor& bias, const torch::Tensor& residual,
                          bool relu);

// Like BiasAddRelu, for the end of a residual block.
ForkedTensor BiasAddReluForked(torch::Tensor x, const torch::Tensor& bias,
                               const torch::Tensor& residual, bool relu);

torch::Tensor BiasAddReluReference(torch::Tensor x, const torch::Tensor& bias,
                                   const torch::Tensor& residual, bool relu);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BIAS_RELU_BIAS_RELU_H_
