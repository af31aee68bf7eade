// DLRM's two feature interactions: the low-rank cross network of DCNv2, and the pairwise dot
// products of the original DLRM. Both are differentiable. N: samples.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_INTERACTION_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_INTERACTION_H_

#include <span>

#include "torch/types.h"

namespace trainmark::dlrm {

// fp32. down: [rank, D]. up: [D, rank]. bias: [D].
struct CrossLayer {
  torch::Tensor down;
  torch::Tensor up;
  torch::Tensor bias;
};

// Starts from x = x0, which is [N, D], and for each layer sets x = x0 * (up(down(x)) + bias) + x.
//
// The fused version needs a D that is a multiple of 8 on a GPU, or of 16 on a CPU. On a GPU, its
// backward pass reads or writes an [N, D] tensor 7 times per layer, where autograd's does so 13
// times.
torch::Tensor CrossNetwork(const torch::Tensor& x0, std::span<const CrossLayer> layers);

// Takes V vectors per sample, [N, V, W], and returns all their pairwise dot products, [N, V, V].
torch::Tensor DotProducts(const torch::Tensor& vectors);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_INTERACTION_H_
