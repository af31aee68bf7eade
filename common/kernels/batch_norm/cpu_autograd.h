// The autograd function for the CPU batch norm kernels in cpu.h.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_AUTOGRAD_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_AUTOGRAD_H_

#include <optional>

#include "common/kernels/batch_norm/batch_norm.h"
#include "torch/types.h"

namespace trainmark {

bool CpuBatchNormSupports(const torch::Tensor& x);

// The CPU version of BatchNormAddRelu. Activations must be dense and channels-last.
ForkedTensor BatchNormAddReluOnCpu(const torch::Tensor& x,
                                   const std::optional<torch::Tensor>& residual,
                                   const BatchNormTensors& tensors,
                                   const BatchNormOptions& options);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_CPU_AUTOGRAD_H_
