// The list that a GPU's update of the tables works through: each use of a row, in order of row.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_

#include <cstdint>

#include "torch/types.h"
#include "workloads/dlrm/kernels/embedding.h"
#include "workloads/dlrm/kernels/gpu_rows.h"

namespace trainmark::dlrm {

// All three are int32, and on the device.
struct UseList {
  // With room for every id of the lookup. The uses of one row keep the order of the batch.
  torch::Tensor rows;
  torch::Tensor sources;  // Which of the batch's bags each use is in.
  torch::Tensor count;    // A scalar: how many are listed.
};

// If at least 0.8 of the ids are expected to be of the rank's own rows, all are listed, the others
// with a row of -1, and LibTorch sorts them. Otherwise only the own ones are listed and sorted. So
// the list is never expected to be over 1.25 times as long as it must. Never waits for the device.
UseList SortUses(const Lookup& lookup);

// How many of the ids are of the rank's own rows, if they are spread evenly.
int64_t ExpectedUses(const Lookup& lookup);

gpu::Ids IdsOf(const Lookup& lookup);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_SORTED_USES_H_
