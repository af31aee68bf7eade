// One weight matrix whose rows are divided among the ranks of a group. ShardedWeights owns these,
// and WeightGatherer and GradientScatterer move their values between the ranks.

#ifndef TRAINMARK_COMMON_PARALLEL_SHARDED_MATRIX_H_
#define TRAINMARK_COMMON_PARALLEL_SHARDED_MATRIX_H_

#include <cstdint>
#include <string>
#include <vector>

#include "torch/types.h"

namespace trainmark {

struct ShardedMatrix {
  int64_t rows() const { return gradient_sink.size(0); }
  int64_t columns() const { return gradient_sink.size(1); }

  std::string name;
  // Collectives need equal parts, so they move this many rows for every rank. The slices of the
  // last ranks may be shorter, or empty.
  int64_t rows_per_rank;
  // This rank's rows, in fp32 unless they are frozen. This is the parameter that optimizers update
  // and checkpoints hold.
  torch::Tensor slice;
  // The whole matrix, which the model computes with. It is valid only while it is gathered.
  torch::Tensor whole;
  // An fp32 tensor of the whole shape that takes no memory. Backward leaves this rank's gradient of
  // the whole matrix in its grad().
  torch::Tensor gradient_sink;
};

// The matrices that are gathered together, and whose gradients are scattered together. In a list of
// stages, the first holds the matrices that all blocks may use, and stage i + 1 those of block i.
using Stage = std::vector<ShardedMatrix>;

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_SHARDED_MATRIX_H_
