// AdamW, and a moving average of the weights, in one pass over memory. With g as the scaled
// gradient, and n as the number of updates with this one:
//   first   += (1 - beta1) * (g - first)
//   second  += (1 - beta2) * (g^2 - second)
//   weight   = weight * (1 - rate * weight_decay)
//              - rate * first / (1 - beta1^n) / (sqrt(second / (1 - beta2^n)) + epsilon)
//   average += (1 - min(average_decay, n / (9 + n))) * (weight - average)

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_H_

#include <span>

#include "common/optim/step_state.h"
#include "torch/types.h"
#include "workloads/video/config.pb.h"

namespace trainmark::video {

// The first four are fp32. All are contiguous, and of one shape. The gradient is the weight's
// grad().
struct AdamTensors {
  torch::Tensor weight;
  torch::Tensor first;
  torch::Tensor second;
  torch::Tensor average;
  // If defined, it gets the new weight in its own type, which is one of 16 bits for all tensors.
  // The CPU's fast version takes none.
  torch::Tensor rounded = {};
};

// `updates` is an int64 scalar on the device, which this counts up. Without `step.apply` nothing
// changes.
void ApplyAdamW(std::span<const AdamTensors> tensors, const OptimizerConfig& config,
                const StepState& step, const torch::Tensor& updates);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAMW_H_
