#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_GELU_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_GELU_H_

#include "torch/types.h"

namespace trainmark::video {

// torch::gelu in its tanh form, which is also its reference. The fast version is for a CPU, and is
// part of the fast path `linear`.
torch::Tensor Gelu(const torch::Tensor& x);

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_GELU_H_
