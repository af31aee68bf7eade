// A transformer's residual addition, fused with the RMSNorm that follows it. N: tokens. D: width.

#ifndef TRAINMARK_COMMON_KERNELS_RMS_NORM_RMS_NORM_H_
#define TRAINMARK_COMMON_KERNELS_RMS_NORM_RMS_NORM_H_

#include <optional>

#include "common/kernels/linear/weight.h"
#include "torch/types.h"

namespace trainmark {

struct Normalized {
  torch::Tensor sum;     // x + branch, in fp32.
  torch::Tensor tokens;  // gain * sum / sqrt(mean(sum^2) + epsilon), in autocast's type.
};

//   x: [N, D] fp32. branch: [N, D], or undefined. gain: [D] fp32.
// The fast versions make one pass over memory in each direction, and save only `sum` for backward.
Normalized AddAndNormalize(const torch::Tensor& x, const torch::Tensor& branch,
                           const torch::Tensor& gain, double epsilon);
Normalized AddAndNormalizeReference(const torch::Tensor& x, const torch::Tensor& branch,
                                    const torch::Tensor& gain, double epsilon);

// Like AddAndNormalize, but returns linear(tokens, weight) as `tokens`, and does not keep the
// normalised tokens. In backward, the pass that computes the norm's gradient also computes them
// again, for the gradient of the [out, D] `weight`. This exists only on a GPU, and returns nullopt
// if the fast path does not apply.
std::optional<Normalized> FusedNormalizeAndProject(const torch::Tensor& x,
                                                   const torch::Tensor& branch,
                                                   const torch::Tensor& gain, double epsilon,
                                                   const Weight& weight);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_RMS_NORM_RMS_NORM_H_
