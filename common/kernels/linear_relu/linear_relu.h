// A linear layer fused with a ReLU. It can serve as the kernel of a Linear (common/nn/linear.h).

#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_RELU_LINEAR_RELU_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_RELU_LINEAR_RELU_H_

#include "common/kernels/linear/weight.h"
#include "torch/types.h"

namespace trainmark {

// Differentiable relu(linear(input, weight, bias)).
//   input: [N, in]. weight: [out, in]. bias: [out]. Returns [N, out].
//
// The fast version is for a GPU, with `out` a multiple of 8. Forward applies the ReLU in the
// epilogue of the matrix product. Backward applies the ReLU's mask and sums the bias's gradient in
// one pass.
torch::Tensor LinearRelu(const torch::Tensor& input, const Weight& weight,
                         const torch::Tensor& bias);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_RELU_LINEAR_RELU_H_
