#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_H_

#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

extern const FastPath kLinear;

// torch::linear, which is also its reference. input: [N, in]. weight: [out, in]. bias: [out], if
// defined.
//
// The fast version is for a CPU, in fp32 or under bf16 autocast. It does not round the gradients of
// the weight and the bias to bf16.
torch::Tensor Linear(const torch::Tensor& input, const torch::Tensor& weight,
                     const torch::Tensor& bias = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_H_
