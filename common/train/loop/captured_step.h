#ifndef TRAINMARK_COMMON_TRAIN_LOOP_CAPTURED_STEP_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_CAPTURED_STEP_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "common/data/batch.h"
#include "common/device/graph.h"
#include "common/train/workload.h"

namespace trainmark {

// A whole training step captured in a Graph (on a GPU, a CUDA graph), for batches of one shape.
class CapturedStep {
 public:
  // Captures `step`, which calls it a few times on a copy of `example`. If `sibling` is not null,
  // the two graphs share the memory for their activations.
  CapturedStep(const Batch& example, absl::FunctionRef<Losses(const Batch&)> step,
               const CapturedStep* sibling);

  // Whether `batch` has the names, types and shapes of the example.
  bool Fits(const Batch& batch) const;

  // Replays the step on `batch`. The returned losses are copies, which later replays do not
  // overwrite.
  Losses Replay(const Batch& batch);

  int64_t replays() const { return replays_; }

 private:
  const Batch input_;
  Losses losses_;
  const Graph graph_;
  int64_t replays_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_CAPTURED_STEP_H_
