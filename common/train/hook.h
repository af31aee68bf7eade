// Hooks watch a run. They cannot change it, and make no collective calls.

#ifndef TRAINMARK_COMMON_TRAIN_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOK_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/train/evaluate.h"

namespace trainmark {

enum class Event {
  kRunStart,
  kEpochStart,  // Also when a resumed run enters the middle of one.
  kStepEnd,
  kLosses,    // Progress::losses and pace are new.
  kEpochEnd,  // Progress::epoch is new. Also when the run stops in the middle of one.
  kEvaluationStart,
  kEvaluationStep,
  kScoringAside,   // Training goes on, and kEvaluationEnd comes when the scores do.
  kEvaluationEnd,  // Progress::evaluation is new. A stop signal may leave it out.
  kSaved,
  kRunEnd,       // The clock stops here, before the last save. It comes after a failure too.
  kFinalScores,  // Progress::final_scores is new, if the workload has any.
};

// The part of an epoch that this attempt took.
struct EpochSummary {
  int64_t steps = 0;
  Meters losses;
  Meters times;  // Those of a Pace, over all ranks.
};

// Steps are counted as they are completed.
struct Progress {
  int64_t first_step = 0;  // Where this attempt began.
  int64_t step = 0;
  int64_t last_step = 0;  // Where it ends, unless the target is met before.
  int64_t next_evaluation = 0;
  int64_t saved_step = 0;
  int64_t steps_per_epoch = 1;
  int64_t global_batch_size = 1;
  int64_t training_samples = 0;
  int64_t validation_samples = 0;
  double evaluated_share = 0;  // Of the validation split, during an evaluation.

  int64_t start_ms = 0;  // Of kRunStart.
  int64_t now_ms = 0;    // Of this event.

  double learning_rate = 0;
  // Means since the last kLosses: the losses over all ranks, and the pace of this one.
  Metrics losses;
  std::optional<Pace> pace;
  EpochSummary epoch;
  Evaluation evaluation;
  Metrics final_scores;  // What the final evaluator added to that evaluation.
  bool target_met = false;
  // At kRunEnd: the target was met, or there is none and the schedule was completed.
  bool succeeded = false;

  double seconds() const { return (now_ms - start_ms) / 1000.0; }
};

class Hook {
 public:
  virtual ~Hook() = default;

  // Hooks with a higher priority hear of an event first.
  virtual int priority() const { return 0; }

  // An error ends the run.
  virtual absl::Status On(Event event, const Progress& progress) = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOK_H_
