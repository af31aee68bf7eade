// Evaluation has two parts. Inference needs the model, so training waits for it. Scoring the
// gathered results needs only a CPU.

#ifndef TRAINMARK_COMMON_TRAIN_EVALUATE_H_
#define TRAINMARK_COMMON_TRAIN_EVALUATE_H_

#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/distributed/communicator.h"
#include "common/logging/progress_line.h"
#include "common/train/job.h"
#include "common/train/workload.h"

namespace trainmark {

struct Evaluation {
  int64_t step = 0;  // Of the weights.
  Metrics metrics;
  int64_t samples = 0;  // Counted as they were scored, over all ranks.
  double inference_seconds = 0;
  Pictures pictures;  // Only the leader has them.
};

// An evaluation whose inference is over. The leader scores it on a thread of its own, which
// destruction asks to stop.
class PendingEvaluation {
 public:
  PendingEvaluation(Evaluation evaluation, Scoring scoring);

  int64_t step() const { return evaluation_.step; }

  // Whether this rank is still scoring, after waiting up to `patience` for it to end.
  bool busy(std::chrono::milliseconds patience = {}) const;

  // Collective. Call it once, when no rank is busy.
  absl::StatusOr<Evaluation> Collect(Communicator& communicator);

 private:
  Evaluation evaluation_;
  std::future<absl::StatusOr<Metrics>> scores_;
  std::jthread scorer_;
};

// Collective. Runs the model on each sample of `dataset` exactly once, with the leader's buffers.
// Before each batch it asks `go_on`, which must answer alike on all ranks; null is the result of a
// no. Without an `evaluator` it creates the workload's usual one.
absl::StatusOr<std::unique_ptr<PendingEvaluation>> Infer(
    Job& job, const Dataset& dataset, int64_t step,
    absl::FunctionRef<absl::StatusOr<bool>(double share_done)> go_on,
    std::unique_ptr<Evaluator> evaluator = nullptr);

// Collective. Both parts, with the workload's final evaluator if it has one.
absl::StatusOr<Evaluation> Evaluate(Job& job, const Dataset& dataset);

// Collective. Scores made-up batches in the shapes that a split of this many samples has, so that
// cuDNN chooses its algorithms before the clock starts.
void WarmUpEvaluation(Job& job, int64_t samples);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_EVALUATE_H_
