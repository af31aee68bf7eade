#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_RELU_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_RELU_H_

#include "torch/types.h"

namespace trainmark {

// Differentiable relu(Linear(input, weight, bias)). input: [N, in]. weight: [out, in]. bias: [out].
//
// The fast version is for a GPU, with `out` a multiple of 8. Forward has the ReLU in the product's
// epilogue, and backward applies it and sums the bias's gradient in one pass.
torch::Tensor LinearRelu(const torch::Tensor& input, const torch::Tensor& weight,
                         const torch::Tensor& bias);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_RELU_H_
