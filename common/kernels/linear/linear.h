// A faster torch::linear for CPUs. It can serve as the kernel of a Linear (common/nn/linear.h).

#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_

#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

extern const FastPath kLinear;

// Computes the same as torch::linear, which is the reference.
//   input: [N, in]. weight: [out, in]. bias: [out], or undefined. Returns [N, out].
//
// The fast version is for a CPU, in fp32 or under bf16 autocast. Unlike the reference, it does not
// round the gradients of the weight and the bias to bf16.
torch::Tensor FastLinear(const torch::Tensor& input, const torch::Tensor& weight,
                         const torch::Tensor& bias = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_LINEAR_H_
