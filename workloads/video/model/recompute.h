#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_RECOMPUTE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_RECOMPUTE_H_

#include <functional>

#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark::video {

// Returns `function(inputs)`, of which only the inputs are kept for backward. That calls it again,
// under the same autocast, and accumulates the gradients of the parameters that it uses. At least
// one input must need a gradient, and every output must have one.
Tensors Recomputed(const std::function<Tensors(const Tensors&)>& function, const Tensors& inputs);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_RECOMPUTE_H_
