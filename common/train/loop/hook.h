// Hook, the interface for observing a training run. The Trainer calls each hook with an Event and
// the current Progress. Hooks cannot change the run, and must not call collectives.

#ifndef TRAINMARK_COMMON_TRAIN_LOOP_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_HOOK_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/train/loop/evaluate.h"

namespace trainmark {

enum class Event {
  kRunStart,
  kEpochStart,  // Also sent when a run resumes in the middle of an epoch.
  kStepEnd,
  kLosses,    // Progress::losses and Progress::pace were updated.
  kEpochEnd,  // Progress::epoch was updated. Also sent when the run stops in mid-epoch.
  kEvaluationStart,
  kEvaluationStep,
  // Training continues while the deferred metrics are computed. kEvaluationEnd follows when they
  // are ready.
  kMetricsDeferred,
  kEvaluationEnd,  // Progress::evaluation was updated. A stop signal may prevent this event.
  kSaveStart,      // Training waits for a save from here to kSaveEnd, which may be before it is
                   // written.
  kSaveEnd,
  kSaved,
  kRunEnd,        // The clock stops here, before the last save. Also sent after a failure.
  kFinalMetrics,  // Progress::final_metrics was updated. Sent only if the workload has any.
};

// The part of an epoch that the current attempt ran. An attempt is one launch of a run, so each
// resume starts a new attempt.
struct EpochSummary {
  int64_t steps = 0;
  Meters losses;
  Meters times;  // The entries of Pace::times, merged over all ranks.
};

// The state of the run at an event. Step numbers count completed steps.
struct Progress {
  int64_t first_step = 0;  // The step at which this attempt began.
  int64_t step = 0;
  // The step at which this attempt ends, unless the target is met earlier.
  int64_t last_step = 0;
  int64_t next_evaluation = 0;
  int64_t saved_step = 0;
  int64_t steps_per_epoch = 1;
  int64_t global_batch_size = 1;
  int64_t training_samples = 0;
  int64_t validation_samples = 0;
  // During an evaluation, the fraction of its batches that are done.
  double evaluated_share = 0;

  int64_t start_ms = 0;  // The time of kRunStart, in milliseconds since 1970.
  int64_t now_ms = 0;    // The time of this event.

  double learning_rate = 0;
  // Means since the previous kLosses event. The losses cover all ranks, and the pace only this
  // rank.
  Metrics losses;
  std::optional<Pace> pace;
  EpochSummary epoch;
  Evaluation evaluation;
  Metrics final_metrics;  // The metrics that the final evaluation added to `evaluation`.
  bool target_met = false;
  // Set at kRunEnd if the target was met, or if there is no target and the schedule was completed.
  bool succeeded = false;

  double seconds() const { return (now_ms - start_ms) / 1000.0; }
};

class Hook {
 public:
  virtual ~Hook() = default;

  // Hooks with a higher priority are called first.
  virtual int priority() const { return 0; }

  // An error ends the run.
  virtual absl::Status On(Event event, const Progress& progress) = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_HOOK_H_
