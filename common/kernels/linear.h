#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_LINEAR_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_LINEAR_H_

#include "torch/types.h"

namespace trainmark::dlrm {

// torch::linear, which is also its twin. input: [N, in]. weight: [out, in]. bias: [out], if
// defined.
//
// The fast version is for a CPU, in fp32 or under bf16 autocast. It does not round the gradient of
// the weight to bf16.
torch::Tensor Linear(const torch::Tensor& input, const torch::Tensor& weight,
                     const torch::Tensor& bias = {});

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_LINEAR_H_
