// A faster torch::linear. It can serve as the kernel of a Linear (common/nn/linear.h).

#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_

#include "common/kernels/linear/weight.h"
#include "torch/types.h"

namespace trainmark {

// Computes the same as torch::linear, which is the reference.
//   input: [N, in]. weight: [out, in]. bias: [out], or undefined. Returns [N, out].
//
// The fast path `linear` is for a CPU, in fp32 or under bf16 autocast, and `weight_gradient` is for
// a GPU. Unlike the reference, they do not round the gradients of the weight and the bias to 16
// bits.
torch::Tensor FastLinear(const torch::Tensor& input, const Weight& weight,
                         const torch::Tensor& bias = {});

// A layer's three products without autograd, for an operator that computes its own gradients. The
// operands are contiguous and have the same type.
//
// Returns input * transpose(weight).
torch::Tensor LinearProduct(const torch::Tensor& input, const torch::Tensor& weight);
// Adds gradient * weight to `sum`, which has their type, and may be undefined at first.
void AddInputGradient(const torch::Tensor& gradient, const torch::Tensor& weight,
                      torch::Tensor& sum);
// Adds transpose(gradient) * input to the fp32 `sum`, which may be undefined at first.
void AddWeightGradient(const torch::Tensor& gradient, const torch::Tensor& input,
                       torch::Tensor& sum);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_
