// The two ways in which a DLRM lets its vectors interact. Both are differentiable.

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

// Starts from x = first, [N, D], and for each layer sets x = first * (up(down(x)) + bias) + x.
//
// The fast version is for a GPU, with D a multiple of 8. Its backward makes 7 passes over such a
// tensor for each layer, where autograd's makes 13.
torch::Tensor CrossNetwork(const torch::Tensor& first, std::span<const CrossLayer> layers);

// The dot products of each sample's vectors with each other: from [N, V, W] to [N, V, V].
torch::Tensor DotProducts(const torch::Tensor& vectors);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_INTERACTION_H_
