// The AdamW update for many tensors at once. With g as the scaled gradient, n as the number of
// updates including this one, and m and v as the first and second moments:
//   m += (1 - beta1) * (g - m)
//   v += (1 - beta2) * (g^2 - v)
//   weight = weight * (1 - rate * weight_decay)
//            - rate * m / (1 - beta1^n) / (sqrt(v / (1 - beta2^n)) + epsilon)

#ifndef TRAINMARK_COMMON_KERNELS_ADAMW_ADAMW_H_
#define TRAINMARK_COMMON_KERNELS_ADAMW_ADAMW_H_

#include <span>

#include "torch/types.h"

namespace trainmark {

// All tensors are contiguous and have the same shape. The weight and the moments are fp32. The
// gradient is the weight's grad().
struct AdamTensors {
  torch::Tensor weight;
  torch::Tensor first_moment;
  torch::Tensor second_moment;
  // If defined, receives a 16-bit copy of the new weight. All copies in one call must have the same
  // type.
  torch::Tensor rounded = {};
};

struct AdamStep {
  double beta1;
  double beta2;
  double epsilon;
  double weight_decay;
  // The rest are scalars on the device.
  torch::Tensor rate;
  torch::Tensor gradient_scale;
  torch::Tensor apply;    // If false nothing changes, even if a gradient is not finite.
  torch::Tensor updates;  // n, in int64.
};

// The fast versions make one pass over memory. The reference may leave the gradients scaled.
void ApplyAdamW(std::span<const AdamTensors> tensors, const AdamStep& step);
void ApplyAdamWReference(std::span<const AdamTensors> tensors, const AdamStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ADAMW_ADAMW_H_
