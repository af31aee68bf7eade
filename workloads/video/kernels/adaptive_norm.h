// The operations between two branches of a diffusion transformer, fused: a gated residual add, a
// layer norm, and an adaptive shift and scale (adaLN). B: samples. N: tokens. D: a token's width.
//
//   Modulated x = AddAndModulate({input}, shift1, scale1);
//   x = AddAndModulate({x.sum, attention(x.tokens), gate1}, shift2, scale2);

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_

#include "torch/types.h"

namespace trainmark::video {

// Stands for x + gate * branch. The addition is deferred, so that it fuses with the next norm.
struct Residual {
  torch::Tensor x;            // [B, N, D] fp32
  torch::Tensor branch = {};  // [B, N, D]. If undefined, the value is x.
  torch::Tensor gate = {};    // [B, D] fp32
};

struct Modulated {
  torch::Tensor sum;     // The residual's value.
  torch::Tensor tokens;  // layer_norm(sum) * (1 + scale) + shift
};

// Differentiable. `shift` and `scale` are [B, D] fp32.
//
// The fused kernels make one pass over memory in each direction, and return `tokens` in the
// autocast dtype. Their backward pass also adds the gradient of `sum` to the gradient that comes
// through `tokens`. The CPU kernel needs a D that is a multiple of 16, and the GPU kernel
// a multiple of 8.
Modulated AddAndModulate(const Residual& residual, const torch::Tensor& shift,
                         const torch::Tensor& scale);

Modulated AddAndModulateReference(const Residual& residual, const torch::Tensor& shift,
                                  const torch::Tensor& scale);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_
