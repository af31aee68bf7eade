// Embedding-bag lookup and sparse update, each in one call for all of a rank's tables. These
// functions do not take part in autograd, wait for the device, or allocate a tensor as large as the
// weights. N: samples. B: bags per sample. W: the width of a row.
//
//   const Lookup lookup = {bags, ids};
//   const torch::Tensor sums = SumBags(lookup, weight, torch::kBFloat16);  // [N, B, W]
//   UpdateRows(lookup, sums_gradient, {weight, squares}, step);

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_

#include "common/kernels/adagrad/adagrad.h"
#include "torch/types.h"
#include "workloads/dlrm/kernels/bags.h"

namespace trainmark::dlrm {

struct Lookup {
  Bags bags;
  torch::Tensor ids;  // int32 [N, columns], contiguous.
  // The expected fraction of the ids whose rows are in this rank's matrix. It is below 1 if a table
  // is divided among ranks. The value affects only speed.
  double owned_share = 1;
};

// weight: fp32 [bags.rows, W]. Returns [N, B, W] in `type`, summed in fp32.
torch::Tensor SumBags(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type);

// Applies SGD or Adagrad to the rows that were looked up. `gradient` is [N, B, W], the gradient of
// SumBags's result. A row's gradient is summed over all its uses before Adagrad squares it.
void UpdateRows(const Lookup& lookup, const torch::Tensor& gradient, const AdagradTensors& rows,
                const AdagradStep& step);
// Returns the squared L2 norm of the rows' gradients, as a scalar on the device.
torch::Tensor SquaredNormOfRows(const Lookup& lookup, const torch::Tensor& gradient);

// Whether the three functions above run fused kernels rather than their references.
bool UsesFusedEmbedding(int64_t width, torch::Device device);

// One implementation of SumBags, UpdateRows and SquaredNormOfRows.
struct EmbeddingKernels {
  decltype(&SumBags) sum_bags;
  decltype(&UpdateRows) update_rows;
  decltype(&SquaredNormOfRows) squared_norm_of_rows;
};
// In plain ATen, for any device.
EmbeddingKernels EmbeddingReference();
// The fused kernels, which accept only widths that are multiples of 16.
EmbeddingKernels EmbeddingOnCpu();
EmbeddingKernels EmbeddingOnGpu();

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_
