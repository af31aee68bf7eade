// The update of SGD without momentum, and of Adagrad. With g = gradient_scale * gradient:
//   SGD      weight -= rate * g
//   Adagrad  squares += g * g;  weight -= rate * g / (sqrt(squares) + epsilon)
// A gradient of zero changes nothing, so updating only some rows gives what updating all would.

#ifndef TRAINMARK_COMMON_KERNELS_ADAGRAD_ADAGRAD_H_
#define TRAINMARK_COMMON_KERNELS_ADAGRAD_ADAGRAD_H_

#include <span>

#include "torch/types.h"

namespace trainmark {

// Both tensors are fp32 and contiguous, and have the same shape.
struct AdagradTensors {
  torch::Tensor weight;
  torch::Tensor squares = {};  // Undefined for SGD.
};

struct AdagradStep {
  // Scalars on the device.
  torch::Tensor rate;
  torch::Tensor gradient_scale;
  torch::Tensor apply;  // If false nothing changes, even if a gradient is not finite.
  float epsilon = 1;    // Must be positive.
};

// Updates each weight from its grad(). All tensors use the same `step`. The fast versions make one
// pass over memory. The reference leaves the gradients multiplied by `gradient_scale`.
void ApplyAdagrad(std::span<const AdagradTensors> tensors, const AdagradStep& step);
void ApplyAdagradReference(std::span<const AdagradTensors> tensors, const AdagradStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ADAGRAD_ADAGRAD_H_
