// One lookup and one update for all of a rank's tables. Nothing here takes part in autograd, waits
// for the device, or makes a tensor of the size of the weights.
// N: samples. B: bags. W: the width of a row.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_

#include "torch/types.h"
#include "workloads/dlrm/kernels/bags.h"
#include "workloads/dlrm/kernels/update.h"

namespace trainmark::dlrm {

struct Lookup {
  Bags bags;
  torch::Tensor ids;  // int32 [N, columns], contiguous.
  // The share of the ids whose rows the matrix is expected to have. It is below 1 if a table is
  // divided among ranks, and bears only on speed.
  double owned_share = 1;
};

// weight: fp32 [bags.rows, W]. Returns [N, B, W] in `type`, summed in fp32.
torch::Tensor SumBags(const Lookup& lookup, const torch::Tensor& weight, torch::Dtype type);

// `gradient` is that of SumBags's result. A row's gradient is the sum over all its uses, so Adagrad
// squares that sum, and not each use's part.
void UpdateRows(const Lookup& lookup, const torch::Tensor& gradient, const Trained& rows,
                const UpdateStep& step);
// Of the rows' gradients, as a scalar on the device.
torch::Tensor SquaredNormOfRows(const Lookup& lookup, const torch::Tensor& gradient);

// Whether those three run fast kernels, and not their references.
bool IsFused(int64_t width, torch::Device device);

// The three, as one kind of device does them.
struct EmbeddingKernels {
  decltype(&SumBags) sum_bags;
  decltype(&UpdateRows) update_rows;
  decltype(&SquaredNormOfRows) squared_norm_of_rows;
};
// In plain ATen, for any device.
EmbeddingKernels EmbeddingReference();
// These take only widths that are multiples of 16.
EmbeddingKernels EmbeddingOnCpu();
EmbeddingKernels EmbeddingOnGpu();

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_EMBEDDING_H_
