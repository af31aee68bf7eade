// All-gathers the slices of sharded matrices into buffers that the model computes with.

#ifndef TRAINMARK_COMMON_PARALLEL_WEIGHT_GATHERER_H_
#define TRAINMARK_COMMON_PARALLEL_WEIGHT_GATHERER_H_

#include <span>
#include <vector>

#include "common/distributed/collectives/communicator.h"
#include "common/parallel/sharded_matrix.h"
#include "torch/types.h"

namespace trainmark {

// Each stage has a fixed place in memory, so nothing is allocated during a step, and the tensors
// that autograd saved in forward are valid again once their stage has been gathered anew.
//
// All ranks of the group must make the same calls in the same order.
class WeightGatherer {
 public:
  // Allocates the buffers, and points each matrix's `whole` at its own. With `share_memory`, only
  // the first stage and any two consecutive stages can be present at once. `stages` and `group`
  // must outlive the gatherer.
  WeightGatherer(std::span<const Stage> stages, bool share_memory, Communicator& group);
  WeightGatherer(const WeightGatherer&) = delete;
  WeightGatherer& operator=(const WeightGatherer&) = delete;
  // Leaves each `whole` empty, which frees the buffers.
  ~WeightGatherer();

  // Starts gathering a stage, unless it is present or on its way. With shared memory this
  // overwrites the stages two places away, so all work on those must have been queued.
  void Prefetch(int stage);

  // Makes a stage present.
  void Fetch(int stage);

  // Waits for the gathers that have been started.
  void Wait();

  // Marks every stage as absent. Call it when the slices may have changed.
  void Invalidate();

 private:
  struct Place {
    std::vector<torch::Tensor> buffers;  // One for each matrix, with the same rows for every rank.
    bool requested = false;
    std::vector<PendingCollective> gathers;
  };

  void Assign(int stage, const torch::Tensor& memory);

  const std::span<const Stage> stages_;
  const bool share_memory_;
  Communicator& group_;
  std::vector<Place> places_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_WEIGHT_GATHERER_H_
