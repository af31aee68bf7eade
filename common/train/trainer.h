#ifndef TRAINMARK_COMMON_TRAIN_TRAINER_H_
#define TRAINMARK_COMMON_TRAIN_TRAINER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/lr/schedule.h"
#include "common/train/hook.h"
#include "common/train/job.h"
#include "common/train/loss_window.h"
#include "common/train/training_step.h"
#include "common/train/workload.h"

namespace trainmark {

// The one training loop. It owns the clock, and decides when to evaluate, save and stop. All ranks
// take the same decisions from the same numbers, so every method is collective.
class Trainer {
 public:
  // What is referred to must outlive the trainer.
  Trainer(Job& job, const Data& data, const Schedule& schedule, TrainingStep& step);

  void AddHook(std::unique_ptr<Hook> hook);

  // Continues from a checkpoint of this run, as if it had never stopped.
  absl::Status Resume(const Checkpoint& checkpoint);

  // Trains until the target, the end of the schedule or --max_steps, and saves. No sample is read
  // before the clock starts.
  absl::Status Run();

  const Progress& progress() const { return progress_; }
  // From run_start to run_stop.
  double seconds() const { return seconds_; }
  // Whether there is nothing left to resume.
  bool finished() const {
    return position_.target_met() || progress_.step >= schedule_.total_steps();
  }

 private:
  absl::Status Loop();
  absl::Status AfterStep();
  absl::Status CheckWeights();
  absl::Status EndEpoch();
  absl::Status EvaluateNow();
  absl::Status Save();
  absl::Status Notify(Event event);
  int64_t NextScheduledEvaluation() const;
  bool done() const { return finished() || progress_.step >= progress_.last_step; }

  Job& job_;
  const Data& data_;
  const Schedule& schedule_;
  TrainingStep& step_;
  std::string config_text_;
  State state_;
  std::vector<std::unique_ptr<Hook>> hooks_;
  LossWindow losses_;
  Progress progress_;
  Position position_;
  int64_t scheduled_evaluation_ = 0;
  bool in_epoch_ = false;
  double seconds_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_TRAINER_H_
