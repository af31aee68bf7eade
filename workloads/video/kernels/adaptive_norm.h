// What lies between two branches of a diffusion transformer. B: samples. N: tokens. D: their width.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_

#include "torch/types.h"

namespace trainmark::video {

// The value x + gate * branch, whose sum is left to the norm that follows.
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
// The fast versions pass over memory once in each direction, and give `tokens` the type that
// autocast would convert them to. They also add up the two gradients that reach `sum`, so a tensor
// that several norms read is best handed from each to the next. The CPU's takes widths that are
// multiples of 16, and the GPU's multiples of 8.
Modulated AddAndModulate(const Residual& residual, const torch::Tensor& shift,
                         const torch::Tensor& scale);

Modulated AddAndModulateReference(const Residual& residual, const torch::Tensor& shift,
                                  const torch::Tensor& scale);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_ADAPTIVE_NORM_H_
