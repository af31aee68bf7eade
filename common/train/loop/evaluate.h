// Runs a workload's Evaluator over the validation split. An evaluation has two phases. Inference
// needs the model, so training waits for it. The deferred metrics are then computed from the
// gathered results on a CPU thread, which can overlap with training.

#ifndef TRAINMARK_COMMON_TRAIN_LOOP_EVALUATE_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_EVALUATE_H_

#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <thread>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/data/dataset.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/progress_line.h"
#include "common/train/evaluator.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

struct Evaluation {
  int64_t step = 0;  // The training step whose weights were evaluated.
  Metrics metrics;
  int64_t samples = 0;  // The number of samples that were evaluated, over all ranks.
  double inference_seconds = 0;
  Pictures pictures;  // Only rank 0 has pictures.
};

// An evaluation whose inference is complete. Rank 0 computes the deferred metrics on a background
// thread, which the destructor asks to stop.
class PendingEvaluation {
 public:
  PendingEvaluation(Evaluation evaluation, DeferredMetrics deferred);

  // Waits up to `timeout`, and returns whether this rank is still computing the deferred metrics.
  bool busy(std::chrono::milliseconds timeout = {}) const;

  // Collective. Returns the finished evaluation on every rank. Call it once, when no rank is busy.
  absl::StatusOr<Evaluation> Collect(Communicator& communicator);

 private:
  Evaluation evaluation_;
  std::future<absl::StatusOr<Metrics>> deferred_metrics_;
  std::jthread metrics_thread_;
};

// Collective. Runs the model on each sample of `dataset` exactly once, using rank 0's buffers.
// Calls `should_continue` before each batch, and returns null if the answer is false; all ranks
// must get the same answer. If `evaluator` is null, the workload creates one.
absl::StatusOr<std::unique_ptr<PendingEvaluation>> RunInference(
    const Runtime& runtime, Workload& workload, const Dataset& dataset, int64_t step,
    absl::FunctionRef<absl::StatusOr<bool>(double share_done)> should_continue,
    std::unique_ptr<Evaluator> evaluator = nullptr);

// Collective. Runs both phases to the end, including the workload's final metrics if it has any.
absl::StatusOr<Evaluation> Evaluate(const Runtime& runtime, Workload& workload,
                                    const Dataset& dataset);

// Collective. Evaluates generated batches in the shapes that a validation split of `samples`
// samples would have, so that cuDNN chooses its algorithms before the clock starts.
void WarmUpEvaluation(const Runtime& runtime, Workload& workload, int64_t samples);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_EVALUATE_H_
