#ifndef TRAINMARK_COMMON_TRAIN_TRAINER_H_
#define TRAINMARK_COMMON_TRAIN_TRAINER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/machine.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/snapshot.h"
#include "common/checkpoint/state.h"
#include "common/data/loader.h"
#include "common/lr/schedule.h"
#include "common/train/ballot.h"
#include "common/train/evaluate.h"
#include "common/train/hook.h"
#include "common/train/job.h"
#include "common/train/loss_window.h"
#include "common/train/saver.h"
#include "common/train/step_timer.h"
#include "common/train/straggler_watch.h"
#include "common/train/training_step.h"
#include "common/train/workload.h"

namespace trainmark {

// The one training loop. It owns the clock, and decides when to evaluate, save and stop. All ranks
// take the same decisions from the same numbers, so every method is collective.
class Trainer {
 public:
  // What is referred to must outlive the trainer.
  Trainer(Job& job, const OpenedData& data, const Schedule& schedule, TrainingStep& step);

  void AddHook(std::unique_ptr<Hook> hook);

  // Continues from a checkpoint of this run, as if it had never stopped.
  absl::Status Resume(const Checkpoint& checkpoint);

  // Bad input if the run folder, which the job has claimed, has no room for the checkpoints.
  absl::Status PrepareToSave();

  // Trains until the target, the end of the schedule, --max_steps or a stop signal, saves, and
  // adds the final scores. It starts the clock before it reads a sample, unless that has been
  // running since `start_ms`. A run that meets its target ends with the weights that met it.
  absl::Status Run(std::optional<int64_t> start_ms);

  const Progress& progress() const { return progress_; }
  const Position& position() const { return position_; }
  const StragglerWatch& stragglers() const { return stragglers_; }
  // By this attempt, including any that were taken back because earlier weights met the target.
  int64_t steps_taken() const { return steps_taken_; }
  // From run_start to run_stop.
  double seconds() const { return seconds_; }
  // Of those, what the steps took with their input.
  double seconds_in_steps() const { return seconds_in_steps_; }
  double seconds_stalled_by_saves() const { return saver_ ? saver_->stalled_seconds() : 0; }
  // The stop signal that ended the run, or 0.
  int signal() const { return signal_; }
  // Whether there is nothing left to resume.
  bool finished() const {
    return signal_ == 0 && (position_.target_met() || progress_.step >= schedule_.total_steps());
  }

 private:
  absl::Status Loop();
  absl::StatusOr<Ballot> TakeStep(Loader& loader);
  absl::Status AfterStep(const Ballot& ballot);
  absl::Status ReportLosses();
  absl::Status CheckWeights();
  absl::Status EndEpoch();
  absl::Status EvaluateNow();
  absl::StatusOr<bool> GoOnEvaluating(double share_done);
  absl::Status CollectScores(bool wait);
  bool AwaitScores(bool wait);
  absl::Status AddFinalScores();
  void NoteRecords();
  absl::Status ReturnToScoredStep();
  absl::Status Save(bool last);
  absl::Status ReportSave();
  absl::Status Notify(Event event, int64_t now_ms = NowMilliseconds());

  void CastBallot();
  Ballot CountBallots();
  int64_t NextScheduledEvaluation() const;
  bool done() const {
    return position_.target_met() || progress_.step >= progress_.last_step || signal_ != 0;
  }

  Job& job_;
  const OpenedData& data_;
  const Schedule& schedule_;
  TrainingStep& step_;
  const EvaluationConfig cadence_;
  std::string config_text_;
  State state_;
  std::vector<std::unique_ptr<Hook>> hooks_;
  LossWindow losses_;
  StepTimer timer_;
  StragglerWatch stragglers_;
  Progress progress_;
  Position position_;
  std::optional<EpochSummary> epoch_;  // While one is open.
  int64_t scheduled_evaluation_ = 0;
  std::unique_ptr<PendingEvaluation> pending_;
  bool pending_is_scheduled_ = false;
  // Of the step that is being scored while training goes on, in case it meets the target.
  std::optional<Snapshot> scored_state_;
  int64_t steps_taken_ = 0;
  int signal_ = 0;
  double seconds_ = 0;
  double seconds_in_steps_ = 0;
  std::optional<Saver> saver_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_TRAINER_H_
