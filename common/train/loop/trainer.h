// Trainer, the training loop that every workload uses.
//
//   Trainer trainer(runtime, workload, weights, data, schedule, step, options);
//   if (checkpoint) TM_RETURN_IF_ERROR(trainer.Resume(*checkpoint));
//   TM_RETURN_IF_ERROR(trainer.PrepareToSave({run_folder}));
//   trainer.AddHook(std::make_unique<ConsoleHook>(runtime.journal));
//   TM_RETURN_IF_ERROR(trainer.Run(/*start_ms=*/std::nullopt));

#ifndef TRAINMARK_COMMON_TRAIN_LOOP_TRAINER_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_TRAINER_H_

#include <cstdint>
#include <map>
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
#include "common/distributed/collectives/communicator.h"
#include "common/lr/schedule.h"
#include "common/train/loop/evaluate.h"
#include "common/train/loop/hook.h"
#include "common/train/loop/loss_window.h"
#include "common/train/loop/saver.h"
#include "common/train/loop/step_signals.h"
#include "common/train/loop/step_timer.h"
#include "common/train/loop/straggler_watch.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/opened_data.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Owns the run's clock, and decides when to evaluate, save and stop. All ranks make the same
// decisions from the same numbers, so every method is collective.
class Trainer {
 public:
  struct Options {
    std::string config_text;  // The configuration to save with the weights.
    std::optional<int64_t> max_steps;
    std::map<std::string, Better> best;  // As in Reporting.
    std::string sharding = "none";       // ShardingChoice::ToText.
  };

  // The reference arguments must outlive the trainer. `weights` come from Workload::AddWeights.
  Trainer(const Runtime& runtime, Workload& workload, const State& weights, const OpenedData& data,
          const Schedule& schedule, TrainingStep& step, Options options);

  void AddHook(std::unique_ptr<Hook> hook);

  // Continues from a checkpoint of this run, as if it had never stopped.
  absl::Status Resume(const Checkpoint& checkpoint);

  // Must be called before Run. Returns BadInput if the run folder has no room for the checkpoints.
  absl::Status PrepareToSave(Saver::Options options);

  // Trains until the target is met, the schedule ends, --max_steps is reached or a stop signal
  // arrives. Then saves a checkpoint and computes the final metrics. The clock starts before the
  // first sample is read, or at `start_ms` if that is given. A run that meets its target ends with
  // the weights that met it.
  absl::Status Run(std::optional<int64_t> start_ms);

  const Progress& progress() const { return progress_; }
  const Position& position() const { return position_; }
  const StragglerWatch& stragglers() const { return stragglers_; }
  // The steps that this attempt took, including any that were rolled back because earlier weights
  // met the target.
  int64_t steps_taken() const { return steps_taken_; }
  // The time from run_start to run_stop.
  double seconds() const { return seconds_; }
  // The part of seconds() that was spent in training steps, including their waits for input.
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
  absl::StatusOr<StepSignals> TakeStep(Loader& loader);
  absl::Status AfterStep(const StepSignals& signals);
  absl::Status ReportLosses();
  absl::Status CheckWeights();
  absl::Status EndEpoch();
  absl::Status EvaluateNow();
  absl::StatusOr<bool> ShouldContinueEvaluating(double share_done);
  absl::Status CollectMetrics(bool wait);
  bool AwaitMetrics(bool wait);
  absl::Status AddFinalMetrics();
  void UpdateBestMetrics();
  absl::Status RollBackToEvaluatedStep();
  absl::Status ReturnToBestWeights();
  absl::Status Save(bool last);
  absl::Status ReportSave();
  absl::Status Notify(Event event, int64_t now_ms = NowMilliseconds());

  PendingMax StartSignalExchange();
  StepSignals FinishSignalExchange(const PendingMax& pending);
  int64_t NextScheduledEvaluation() const;
  bool done() const {
    return position_.target_met() || progress_.step >= progress_.last_step || signal_ != 0;
  }

  const Runtime& runtime_;
  Workload& workload_;
  const State& weights_;
  const OpenedData& data_;
  const Schedule& schedule_;
  TrainingStep& step_;
  const EvaluationConfig cadence_;
  Options options_;
  State state_;
  std::vector<std::unique_ptr<Hook>> hooks_;
  LossWindow losses_;
  StepTimer timer_;
  StragglerWatch stragglers_;
  Progress progress_;
  Position position_;
  std::optional<EpochSummary> epoch_;  // Set while an epoch is in progress.
  int64_t scheduled_evaluation_ = 0;
  std::unique_ptr<PendingEvaluation> pending_;
  bool pending_is_scheduled_ = false;
  // The state at the step whose deferred metrics are being computed while training continues. It is
  // restored if those metrics meet the target.
  std::optional<Snapshot> evaluated_state_;
  int64_t steps_taken_ = 0;
  int signal_ = 0;
  double seconds_ = 0;
  double seconds_in_steps_ = 0;
  std::optional<Saver> saver_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_TRAINER_H_
