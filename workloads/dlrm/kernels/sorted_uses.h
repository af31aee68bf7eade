// Builds the list that the GPU's embedding update iterates over: every use of a row in the batch,
// sorted by row. gpu_rows.h describes the update.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_

#include <cstdint>

#include "torch/types.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/kernels/gpu_rows.h"

namespace trainmark::dlrm {

// All three tensors are int32 and on the device.
struct UseList {
  // Has capacity for every id of the lookup. The uses of one row keep their order in the batch.
  torch::Tensor rows;
  torch::Tensor bag_indices;  // For each use, sample * bags.count + bag.
  torch::Tensor count;        // A scalar: the number of valid entries.
};

// If this rank is expected to hold the rows of at least 80% of the ids, all ids are listed, with a
// row of -1 for those of other ranks, and LibTorch sorts them. Otherwise gpu_sort.h lists and sorts
// only the rank's own ids. So the list is expected to be at most 1.25 times as long as necessary.
// Never waits for the device.
UseList SortUses(const Lookup& lookup);

// The number of ids whose rows this rank holds, assuming that ids are uniformly distributed.
int64_t ExpectedUses(const Lookup& lookup);

gpu::Ids IdsOf(const Lookup& lookup);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_
