// Reduce-scatters the gradients of sharded matrices into the gradients of their slices.

#ifndef TRAINMARK_COMMON_PARALLEL_GRADIENT_SCATTERER_H_
#define TRAINMARK_COMMON_PARALLEL_GRADIENT_SCATTERER_H_

#include <span>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "common/parallel/sharded_matrix.h"
#include "common/parallel/sharding_groups.h"
#include "torch/types.h"

namespace trainmark {

// One forward and backward pass, among those whose gradients a step accumulates.
struct Pass {
  bool is_first = true;
  bool is_last = true;
};

// Sends the stages from last to first, one at a time, while backward works on the stage before. So
// a rank holds the whole gradients of at most two blocks. Every rank sends every trained matrix in
// every pass, with zeros if it got no gradient. Sums are in fp32.
class GradientScatterer {
 public:
  // Allocates the slices' gradients. Both arguments must outlive the scatterer.
  GradientScatterer(std::span<const Stage> stages, const ShardingGroups& groups);

  void Begin(Pass pass);

  // Sends the stages after `stage` that have not been sent. Backward must have finished them.
  void SendAfter(int stage);

  // Sends the rest, and waits. After a step's last pass, each slice's grad() is the sum over all
  // passes on all ranks of the job.
  void Finish();

 private:
  struct Transfer {
    torch::Tensor sent;
    torch::Tensor received;
    torch::Tensor total;
  };

  void Send(int stage);
  void Receive();

  const std::span<const Stage> stages_;
  const ShardingGroups& groups_;
  // The slices' gradients by stage and matrix, each with rows_per_rank rows.
  std::vector<std::vector<torch::Tensor>> totals_;
  Pass pass_;
  int next_stage_ = -1;
  std::vector<Transfer> transfers_;  // Those of the stage that is in flight.
  std::vector<PendingCollective> scatters_;
  std::vector<PendingCollective> sums_across_groups_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_GRADIENT_SCATTERER_H_
