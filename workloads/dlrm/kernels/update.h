// The update of SGD without momentum, and of Adagrad. With g = gradient_scale * gradient:
//   SGD      weight -= rate * g
//   Adagrad  squares += g * g;  weight -= rate * g / (sqrt(squares) + epsilon)
// A gradient of zero changes nothing, so updating only some rows gives what updating all would.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_UPDATE_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_UPDATE_H_

#include <span>

#include "torch/types.h"

namespace trainmark::dlrm {

// Both are fp32 and contiguous.
struct Trained {
  torch::Tensor weight;
  torch::Tensor squares = {};  // Undefined for SGD.
};

struct UpdateStep {
  // Scalars on the device.
  torch::Tensor rate;
  torch::Tensor gradient_scale;
  torch::Tensor apply;  // If false nothing changes, even if a gradient is not finite.
  float epsilon = 1;    // Above zero.
};

// By each weight's grad(), which the reference leaves scaled. All tensors take the same rule. The
// fast versions make one pass over memory.
void UpdateDense(std::span<const Trained> tensors, const UpdateStep& step);
void UpdateDenseReference(std::span<const Trained> tensors, const UpdateStep& step);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_UPDATE_H_
