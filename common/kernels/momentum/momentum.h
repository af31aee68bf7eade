// The update of SGD and LARS for many tensors at once.

#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_MOMENTUM_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_MOMENTUM_H_

#include <span>

#include "torch/types.h"

namespace trainmark {

// The three tensors are fp32 and dense, with equal strides.
struct MomentumSlot {
  torch::Tensor weight;
  torch::Tensor gradient;
  torch::Tensor velocity;
  double weight_decay = 0;
  bool adaptive = false;  // Whether LARS applies the trust ratio r to this tensor.
};

// With g = gradient_scale * gradient, SGD is PyTorch's:
//   velocity = momentum * velocity + g + weight_decay * weight;  weight -= rate * velocity
// LARS is MLPerf's, where the rate enters the velocity:
//   velocity = momentum * velocity + rate * r * (g + weight_decay * weight);  weight -= velocity
//   r = trust * |weight| / (|g| + weight_decay * |weight| + epsilon)
// r is 1 for a tensor that is not adaptive, or if either norm is zero.
struct MomentumStep {
  bool lars = false;
  double momentum = 0;
  double trust = 0;
  double epsilon = 0;
  // Scalars on the device.
  torch::Tensor rate;
  torch::Tensor gradient_scale;
  torch::Tensor apply;  // If false nothing changes, even if a gradient is not finite.
};

// The fast versions make one pass over memory, plus one before it for the norms of adaptive
// tensors. The reference may leave the gradients multiplied by `gradient_scale`.
void ApplyMomentum(std::span<const MomentumSlot> slots, const MomentumStep& step);

void ApplyMomentumReference(std::span<const MomentumSlot> slots, const MomentumStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_MOMENTUM_H_
