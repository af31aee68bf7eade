#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_

#include "common/kernels/activation.h"
#include "common/kernels/batch_norm.h"
#include "torch/types.h"

namespace trainmark {

bool GpuBatchNormTakes(const torch::Tensor& x);

// JoinBranches by the kernels of gpu/batch_norm.h. The residual may be undefined.
Forked BatchNormOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                      const torch::Tensor& residual, const BatchNormTensors* of_residual,
                      const BatchNormOptions& options);

// BatchNormReluPool by those of gpu/pooled_norm.h.
Forked BatchNormReluPoolOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                              const BatchNormOptions& options, PoolPadding padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
