// The adaptive layer norm of the context's tokens. W: windows. B: goals, of which each window has
// B / W consecutive ones. M: tokens. D: their width.
//
// Every block normalises the same context, and a window's goals share it. So it is normalised once
// for each window, and a block only shifts and scales it for each goal.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_H_

#include "torch/types.h"

namespace trainmark::video {

struct ModulatedContext {
  // The input again. If the next block reads this tensor, the fast version's backward pass adds up
  // the blocks' gradients, which saves autograd an addition.
  torch::Tensor normalized;
  torch::Tensor tokens;  // [B, M, D]: normalized * (1 + scale) + shift
};

// Returns the layer norm of the [W, M, D] `tokens`.
torch::Tensor NormalizeContext(const torch::Tensor& tokens);

// Differentiable. `shift` and `scale` are [B, D]. The fast versions take fp32, and return `tokens`
// in the autocast dtype.
ModulatedContext ModulateContext(const torch::Tensor& normalized, const torch::Tensor& shift,
                                 const torch::Tensor& scale);

ModulatedContext ModulateContextReference(const torch::Tensor& normalized,
                                          const torch::Tensor& shift, const torch::Tensor& scale);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CONTEXT_H_
