// Linear layers, together with the operator that follows them. B: samples. N: tokens.
//
// A bias's gradient is the sum over all tokens of the output's gradient, which takes a pass over
// memory. On a GPU, the fast path `bias_sums` adds it up in the kernel that writes that gradient.
// The layers must have a bias, and no adapter.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_PROJECTION_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_PROJECTION_H_

#include <cstdint>
#include <vector>

#include "common/nn/linear.h"
#include "torch/types.h"

namespace trainmark::video {

// Returns Gelu(layer(x)). `x` is [B, N, in].
torch::Tensor ProjectAndGelu(const Linear& layer, const torch::Tensor& x);

// Returns the number of placeholder tokens that the context ends with: 1 on a GPU and 0 on a CPU.
// Attention's extra key and value are written into the placeholder, because appending them would
// copy all other keys and values, and their gradients too.
int64_t SpareTokens(torch::Device device);

// Returns layer(x).chunk(parts, 2), for two or three `parts`. If the [1, 1, out] `extra` is
// defined, it replaces the layer's output for each sample's last token.
std::vector<torch::Tensor> ProjectAndSplit(const Linear& layer, const torch::Tensor& x, int parts,
                                           const torch::Tensor& extra = {});

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_PROJECTION_H_
