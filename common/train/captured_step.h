#ifndef TRAINMARK_COMMON_TRAIN_CAPTURED_STEP_H_
#define TRAINMARK_COMMON_TRAIN_CAPTURED_STEP_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "common/data/batch.h"
#include "common/device/graph.h"
#include "common/train/workload.h"

namespace trainmark {

// A whole training step in a Graph, for batches of one shape.
class CapturedStep {
 public:
  // Calls `step` a few times, on a copy of `example`. It shares the memory of its activations with
  // a `sibling`, which may be null.
  CapturedStep(const Batch& example, absl::FunctionRef<Losses(const Batch&)> step,
               const CapturedStep* sibling);

  // Whether `batch` has the names, types and shapes of the example.
  bool Fits(const Batch& batch) const;

  // Takes the step on `batch`. The losses are the caller's to keep.
  Losses Replay(const Batch& batch);

  int64_t replays() const { return replays_; }

 private:
  const Batch input_;
  Losses losses_;
  const Graph graph_;
  int64_t replays_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CAPTURED_STEP_H_
