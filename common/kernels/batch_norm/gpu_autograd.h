// The autograd functions for the GPU batch norm kernels in gpu.h and gpu_pool.h.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_AUTOGRAD_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_AUTOGRAD_H_

#include "common/kernels/activation.h"
#include "common/kernels/batch_norm/batch_norm.h"
#include "torch/types.h"

namespace trainmark {

bool GpuBatchNormSupports(const torch::Tensor& x);

// The GPU version of BatchNormAddReluForked. The residual may be undefined.
ForkedTensor BatchNormOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                            const torch::Tensor& residual, const BatchNormTensors* residual_norm,
                            const BatchNormOptions& options);

// The GPU version of BatchNormReluPool.
ForkedTensor BatchNormReluPoolOnGpu(const torch::Tensor& x, const BatchNormTensors& tensors,
                                    const BatchNormOptions& options, PoolPadding padding);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_AUTOGRAD_H_
