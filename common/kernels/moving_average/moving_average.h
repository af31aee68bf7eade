// Updates the exponential moving averages of many tensors at once.

#ifndef TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_MOVING_AVERAGE_H_
#define TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_MOVING_AVERAGE_H_

#include <span>

#include "torch/types.h"

namespace trainmark {

// Both tensors are fp32 and dense, and have the same shape and strides.
struct AveragedTensor {
  torch::Tensor value;
  torch::Tensor average;
};

// average += gain * (value - average), unless `apply` is false. `gain` (fp32) and `apply` (bool)
// are scalars on the device. The GPU's version takes one launch for every 64 tensors.
void UpdateAverages(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
                    const torch::Tensor& apply);
void UpdateAveragesReference(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
                             const torch::Tensor& apply);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_MOVING_AVERAGE_H_
