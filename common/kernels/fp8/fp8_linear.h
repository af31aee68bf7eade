// A fully connected layer that trains in FP8. It can serve as the kernel of a Linear.

#ifndef TRAINMARK_COMMON_KERNELS_FP8_FP8_LINEAR_H_
#define TRAINMARK_COMMON_KERNELS_FP8_FP8_LINEAR_H_

#include "common/kernels/linear/weight.h"
#include "torch/types.h"

namespace trainmark {

// Computes torch::linear with all three products in FP8, and returns bf16. Call it under bf16
// autocast.
//   input: [N, in]. weight: [out, in]. bias: [out], or undefined.
//
// The input and the weight are cast to e4m3, and the gradient of the output to e5m2. Backward keeps
// the input only in FP8, and casts the weight again.
//
// It computes in bf16 when gradients are off, since a scale over the whole batch would make a
// sample's result depend on the others. It also does so unless `in` and `out` are multiples of 16.
torch::Tensor Fp8Linear(const torch::Tensor& input, const Weight& weight,
                        const torch::Tensor& bias = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_FP8_FP8_LINEAR_H_
