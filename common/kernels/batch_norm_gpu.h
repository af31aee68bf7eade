#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_

#include <optional>

#include "common/kernels/batch_norm.h"
#include "torch/types.h"

namespace trainmark {

bool GpuBatchNormTakes(const torch::Tensor& x);

// BatchNormAddRelu by the kernels of gpu/batch_norm.h. Activations are dense and channels-last.
torch::Tensor BatchNormAddReluOnGpu(const torch::Tensor& x,
                                    const std::optional<torch::Tensor>& residual,
                                    const BatchNormTensors& tensors,
                                    const BatchNormOptions& options);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_H_
