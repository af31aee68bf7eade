#include "common/train/loop/trainer.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/checkpoint/weights.h"
#include "common/device/device.h"
#include "common/distributed/collectives/communicator.h"
#include "common/distributed/watchdog/blame.h"
#include "common/distributed/watchdog/watchdog.h"
#include "common/metrics/merge.h"
#include "common/train/loop/batches.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/saved_config.h"
#include "common/train/run/target.h"

namespace trainmark {

Trainer::Trainer(const Runtime& runtime, Workload& workload, const State& weights,
                 const OpenedData& data, const Schedule& schedule, TrainingStep& step,
                 Options options)
    : runtime_(runtime),
      workload_(workload),
      weights_(weights),
      data_(data),
      schedule_(schedule),
      step_(step),
      cadence_(RoundCadence(runtime.config.evaluation(), data.training->size(),
                            runtime.config.global_batch_size())),
      options_(std::move(options)),
      losses_(runtime.communicator),
      timer_(runtime.device, runtime.communicator, runtime.config.global_batch_size()),
      stragglers_(runtime.communicator, runtime.journal, weights.is_sharded()) {
  State model = weights;
  model.AddText(kConfigText, options_.config_text);
  state_.Add(kModelPrefix, model);
  if (!runtime.config.checkpoint().weights_only()) step.AddState(state_);

  const int64_t total = schedule.total_steps();
  progress_ = {.last_step = std::min(total, options_.max_steps.value_or(total)),
               .steps_per_epoch = schedule.steps_per_epoch(),
               .global_batch_size = runtime.config.global_batch_size(),
               .training_samples = data.training->size(),
               .validation_samples = data.validation->size()};
  position_.set_data_fingerprint(data.fingerprint);
  position_.set_data_content_digest(data.content_digest);
  position_.set_world_size(runtime.communicator.shard().world_size);
  position_.set_threads(runtime.threads);
  position_.set_sharding(options_.sharding);
  position_.set_precision(Precision::Value_Name(runtime.precision));
}

void Trainer::AddHook(std::unique_ptr<Hook> hook) {
  hooks_.push_back(std::move(hook));
  std::ranges::stable_sort(hooks_, std::greater(), &Hook::priority);
}

absl::Status Trainer::Resume(const Checkpoint& checkpoint) {
  const Position& saved = checkpoint.position;
  const Path run_folder = checkpoint.folder.parent_path().parent_path();
  if (saved.data_fingerprint() != position_.data_fingerprint() ||
      (saved.has_data_content_digest() &&
       saved.data_content_digest() != position_.data_content_digest())) {
    return BadInput(
        "%s was made with other samples than --data holds; to go on with these, start a "
        "new run with --preset=%s --weights=%s",
        checkpoint.folder.string(), (run_folder / kConfigFile).string(), run_folder.string());
  }
  TM_RETURN_IF_ERROR(At(checkpoint.folder.string(), checkpoint.state.Restore(state_)));
  progress_.first_step = progress_.step = progress_.saved_step = saved.step();
  runtime_.communicator.activity().SetStep(saved.step());
  runtime_.journal.Say(absl::StrFormat("resuming after step %d", saved.step()));
  if (saved.world_size() != position_.world_size() || saved.threads() != position_.threads() ||
      saved.precision() != position_.precision()) {
    runtime_.journal.Say(
        absl::StrFormat("note: it ran with %d ranks of %d threads in %s, so the results will not "
                        "repeat bit for bit",
                        saved.world_size(), saved.threads(), saved.precision()));
  } else if (saved.sharding() != position_.sharding()) {
    runtime_.journal.Say(
        absl::StrFormat("note: it ran with sharding %s, so the results will not repeat bit for bit",
                        saved.sharding()));
  }
  // Keep the saved position, but with this attempt's ranks, threads, precision and sharding.
  const Position attempt = std::exchange(position_, saved);
  position_.MergeFrom(attempt);
  return absl::OkStatus();
}

absl::Status Trainer::PrepareToSave(Saver::Options options) {
  return saver_.emplace(runtime_, state_, position_, progress_.steps_per_epoch, std::move(options))
      .CheckSpace();
}

absl::Status Trainer::Run(std::optional<int64_t> start_ms) {
  TM_RETURN_IF_ERROR(saver_->Begin());
  Synchronize(runtime_.device);
  // This precedes the barrier, so that no rank takes a step while a stop signal would still make
  // another rank exit at once.
  if (Watchdog* watchdog = runtime_.communicator.watchdog()) watchdog->LeaveStopSignalsToCaller();
  runtime_.communicator.Barrier();

  TM_RETURN_IF_ERROR(Notify(Event::kRunStart, start_ms.value_or(NowMilliseconds())));
  absl::Status status = CatchExceptions([&] { return Loop(); });
  if (position_.target_met()) signal_ = 0;
  progress_.succeeded = status.ok() && signal_ == 0 &&
                        (runtime_.config.target().enabled() ? progress_.target_met : finished());
  status.Update(Notify(Event::kRunEnd));
  seconds_ = progress_.seconds();
  if (!status.ok()) {
    status.Update(saver_->Finish());
    return status;
  }
  stragglers_.Finish();
  TM_RETURN_IF_ERROR(ReturnToBestWeights());
  const bool trained_past_target =
      position_.target_met() && evaluated_state_ && progress_.evaluation.step < progress_.step;
  TM_RETURN_IF_ERROR(trained_past_target ? RollBackToEvaluatedStep() : Save(/*last=*/true));
  return AddFinalMetrics();
}

absl::Status Trainer::Loop() {
  // A resumed run evaluates first if it was stopped during an evaluation, or has no steps left.
  scheduled_evaluation_ = position_.owes_scores() ? progress_.step : NextScheduledEvaluation();
  if (position_.owes_scores() || done()) TM_RETURN_IF_ERROR(EvaluateNow());
  if (done()) return absl::OkStatus();

  Loader loader = LoadTraining(runtime_, *data_.training, progress_.step, progress_.last_step);
  while (!done()) {
    if (!epoch_) {
      epoch_.emplace();
      TM_RETURN_IF_ERROR(Notify(Event::kEpochStart));
    }
    TM_ASSIGN_OR_RETURN(const StepSignals signals, TakeStep(loader));
    TM_RETURN_IF_ERROR(AfterStep(signals));
  }
  return EndEpoch();
}

// The StepSignals are exchanged while the step runs. A stop signal that arrives during one step
// therefore takes effect at the end of the next step.
absl::StatusOr<StepSignals> Trainer::TakeStep(Loader& loader) {
  runtime_.communicator.activity().SetStep(progress_.step + 1);
  const Activity::Span span(runtime_.communicator.activity(), "training", Activity::kOpenEnded);
  timer_.StartStep();
  const PendingMax exchange = StartSignalExchange();
  TM_ASSIGN_OR_RETURN(const Batch batch, NextBatch(runtime_, loader));
  timer_.InputArrived();
  progress_.learning_rate = schedule_.RateAt(progress_.step);
  const Losses losses = step_.Run(batch.To(runtime_.device), progress_.step,
                                  progress_.learning_rate, schedule_.WarmUpLeftAt(progress_.step));
  const StepSignals signals = FinishSignalExchange(exchange);
  timer_.EndStep();

  ++progress_.step;
  ++epoch_->steps;
  ++steps_taken_;
  TM_RETURN_IF_ERROR(losses_.Add(losses));
  return signals;
}

absl::Status Trainer::AfterStep(const StepSignals& signals) {
  TM_RETURN_IF_ERROR(Notify(Event::kStepEnd));
  if (!signals.writing) TM_RETURN_IF_ERROR(ReportSave());
  if (pending_ && !signals.computing_metrics) TM_RETURN_IF_ERROR(CollectMetrics(/*wait=*/true));

  const int64_t step = progress_.step;
  const bool evaluate =
      (step == scheduled_evaluation_ || step == progress_.last_step) && !position_.target_met();
  const bool save = signals.save_is_due || saver_->IsDue(step, evaluate);
  const bool pause = evaluate || save || done();
  const bool epoch_ends = step % progress_.steps_per_epoch == 0 || done();
  if (pause || epoch_ends || step % runtime_.config.logging().every_steps() == 0) {
    TM_RETURN_IF_ERROR(ReportLosses());
  }
  if (pause) TM_RETURN_IF_ERROR(CheckWeights());
  if (epoch_ends) TM_RETURN_IF_ERROR(EndEpoch());
  if (evaluate) TM_RETURN_IF_ERROR(EvaluateNow());
  return (save || saver_->MayBeBest(step)) && !done() ? Save(/*last=*/false) : absl::OkStatus();
}

absl::Status Trainer::ReportLosses() {
  TM_ASSIGN_OR_RETURN(progress_.losses, losses_.Drain(progress_.step, epoch_->losses));
  progress_.pace = timer_.Drain(epoch_->times);
  stragglers_.Add(SplitOf(progress_.pace->times), progress_.pace->steps);
  return Notify(Event::kLosses);
}

// Finite losses do not prove that the last update or the batch norm statistics are finite.
absl::Status Trainer::CheckWeights() {
  const std::optional<std::string> name = FindNonFinite(weights_, runtime_.communicator);
  if (!name) return absl::OkStatus();
  return MarkShared(absl::OutOfRangeError(
      absl::StrFormat("%s is not finite after step %d; training has diverged, so try a lower "
                      "schedule.peak_learning_rate",
                      *name, progress_.step)));
}

absl::Status Trainer::EndEpoch() {
  if (!epoch_) return absl::OkStatus();
  progress_.epoch = *std::exchange(epoch_, {});
  progress_.epoch.times = MergeOverRanks(progress_.epoch.times, runtime_.communicator);
  seconds_in_steps_ += progress_.epoch.steps * GlobalMeans(progress_.epoch.times)[kStepTime];
  return Notify(Event::kEpochEnd);
}

// A stop signal aborts the evaluation, and the resumed run repeats it.
absl::Status Trainer::EvaluateNow() {
  if (pending_) {
    TM_RETURN_IF_ERROR(CollectMetrics(/*wait=*/true));
    if (position_.target_met()) return absl::OkStatus();
  }
  // An evaluation that happens only because of --max_steps must not mark the target as met in the
  // checkpoint. Otherwise a resumed run would end sooner than an uninterrupted run.
  pending_is_scheduled_ = progress_.step == scheduled_evaluation_;
  if (pending_is_scheduled_) position_.set_owes_scores(true);
  scheduled_evaluation_ = NextScheduledEvaluation();
  if (signal_ != 0) return absl::OkStatus();

  TM_RETURN_IF_ERROR(Notify(Event::kEvaluationStart));
  TM_ASSIGN_OR_RETURN(pending_,
                      RunInference(runtime_, workload_, *data_.validation, progress_.step,
                                   std::bind_front(&Trainer::ShouldContinueEvaluating, this)));
  if (!pending_) return absl::OkStatus();

  saver_->NoteMetricsPending(progress_.step);
  const bool overlap = runtime_.config.evaluation().overlap() && !runtime_.config.deterministic();
  TM_RETURN_IF_ERROR(CollectMetrics(/*wait=*/!overlap || done()));
  if (!pending_ || done()) return absl::OkStatus();
  if (runtime_.config.target().enabled()) evaluated_state_.emplace(state_);
  return Notify(Event::kMetricsDeferred);
}

absl::StatusOr<bool> Trainer::ShouldContinueEvaluating(double share_done) {
  progress_.evaluated_share = share_done;
  TM_RETURN_IF_ERROR(Notify(Event::kEvaluationStep));
  return FinishSignalExchange(StartSignalExchange()).signal == 0;
}

// Returns whether the deferred metrics are ready. The ranks wait by exchanging signals repeatedly,
// so that computing the metrics may take longer than the collective timeout.
bool Trainer::AwaitMetrics(bool wait) {
  while (FinishSignalExchange(StartSignalExchange()).computing_metrics) {
    if (!wait || signal_ != 0) return false;
    pending_->busy(std::chrono::milliseconds(50));
  }
  return true;
}

absl::Status Trainer::CollectMetrics(bool wait) {
  if (!AwaitMetrics(wait)) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(progress_.evaluation,
                      std::exchange(pending_, nullptr)->Collect(runtime_.communicator));
  progress_.target_met = IsMet(runtime_.config.target(), progress_.evaluation.metrics);
  if (pending_is_scheduled_) position_.set_target_met(progress_.target_met);
  position_.clear_owes_scores();
  saver_->NoteMetrics(progress_.evaluation);
  UpdateBestMetrics();
  return Notify(Event::kEvaluationEnd);
}

// After a stop signal, the final metrics are left to the resumed run.
absl::Status Trainer::AddFinalMetrics() {
  std::unique_ptr<Evaluator> evaluator = workload_.CreateEvaluator();
  if (signal_ != 0 || !evaluator->IncludeFinalMetrics()) return absl::OkStatus();
  runtime_.journal.Say("the clock has stopped; computing the final metrics");
  TM_ASSIGN_OR_RETURN(pending_,
                      RunInference(runtime_, workload_, *data_.validation, progress_.step,
                                   std::bind_front(&Trainer::ShouldContinueEvaluating, this),
                                   std::move(evaluator)));
  if (!pending_ || !AwaitMetrics(/*wait=*/true)) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(const Evaluation evaluation,
                      std::exchange(pending_, nullptr)->Collect(runtime_.communicator));
  for (const auto& metric : evaluation.metrics) {
    if (progress_.evaluation.metrics.insert(metric).second) progress_.final_metrics.insert(metric);
  }
  return Notify(Event::kFinalMetrics);
}

void Trainer::UpdateBestMetrics() {
  for (const auto& [metric, better] : options_.best) {
    const double value = progress_.evaluation.metrics.at(metric);
    Position::Record& record = (*position_.mutable_records())[metric];
    const bool beaten = better == Better::kHigher ? value > record.value() : value < record.value();
    if (record.has_value() && !beaten) continue;
    record.set_value(value);
    record.set_step(progress_.evaluation.step);
  }
}

absl::Status Trainer::RollBackToEvaluatedStep() {
  runtime_.journal.Say(absl::StrFormat("the run keeps the weights of step %d, which met the target",
                                       progress_.evaluation.step));
  evaluated_state_->Restore();
  step_.OnStateRestored();
  progress_.step = progress_.evaluation.step;
  position_.set_step(progress_.step);
  TM_RETURN_IF_ERROR(Notify(Event::kSaveStart));
  TM_RETURN_IF_ERROR(saver_->SaveEarlierStep());
  TM_RETURN_IF_ERROR(Notify(Event::kSaveEnd));
  return ReportSave();
}

// The weights are replaced but the step is not, so the last checkpoint still says that the run has
// finished.
absl::Status Trainer::ReturnToBestWeights() {
  const CheckpointConfig& config = runtime_.config.checkpoint();
  if (!config.end_with_best() || config.weights_only() || !finished() || position_.target_met() ||
      !position_.has_best_step() || position_.best_step() == progress_.step) {
    return absl::OkStatus();
  }
  TM_RETURN_IF_ERROR(saver_->LoadBest(weights_));
  step_.OnStateRestored();
  runtime_.journal.Say(
      absl::StrFormat("the run keeps the weights of step %d, which had the best %s",
                      position_.best_step(), runtime_.config.target().metric()));
  TM_ASSIGN_OR_RETURN(pending_,
                      RunInference(runtime_, workload_, *data_.validation, position_.best_step(),
                                   [](double /*share_done*/) { return true; }));
  // This evaluation is completed even after a stop signal, or the metrics would be another step's.
  while (!AwaitMetrics(/*wait=*/false)) pending_->busy(std::chrono::milliseconds(50));
  TM_ASSIGN_OR_RETURN(progress_.evaluation,
                      std::exchange(pending_, nullptr)->Collect(runtime_.communicator));
  return absl::OkStatus();
}

absl::Status Trainer::Save(bool last) {
  position_.set_step(progress_.step);
  TM_RETURN_IF_ERROR(Notify(Event::kSaveStart));
  TM_RETURN_IF_ERROR(saver_->Save(last));
  TM_RETURN_IF_ERROR(Notify(Event::kSaveEnd));
  return last ? ReportSave() : absl::OkStatus();
}

absl::Status Trainer::ReportSave() {
  TM_RETURN_IF_ERROR(saver_->Finish());
  const bool newly_saved =
      std::exchange(progress_.saved_step, saver_->saved_step()) != saver_->saved_step();
  return newly_saved ? Notify(Event::kSaved) : absl::OkStatus();
}

absl::Status Trainer::Notify(Event event, int64_t now_ms) {
  progress_.now_ms = now_ms;
  if (event == Event::kRunStart) progress_.start_ms = progress_.now_ms;
  progress_.next_evaluation = std::min(scheduled_evaluation_, progress_.last_step);
  for (const auto& hook : hooks_) TM_RETURN_IF_ERROR(hook->On(event, progress_));
  return absl::OkStatus();
}

PendingMax Trainer::StartSignalExchange() {
  const bool out_of_time = runtime_.communicator.is_leader() && saver_->IsDeadlineNear();
  return StartExchange({.signal = out_of_time ? kDeadlineSignal : CaughtStopSignal(),
                        .signalled_rank = runtime_.communicator.shard().rank,
                        .save_is_due = runtime_.communicator.is_leader() && saver_->IsDueByTime(),
                        .writing = saver_->writing(),
                        .computing_metrics = pending_ && pending_->busy()},
                       runtime_.communicator);
}

StepSignals Trainer::FinishSignalExchange(const PendingMax& pending) {
  const StepSignals signals = FinishExchange(pending, runtime_.communicator);
  if (signals.signal != 0 && std::exchange(signal_, signals.signal) == 0) {
    const std::string cause =
        signal_ == kDeadlineSignal
            ? "the deadline is near"
            : absl::StrCat(runtime_.communicator.rendezvous().Name(signals.signalled_rank), " got ",
                           StopSignalName(signal_));
    runtime_.journal.Say(cause + "; saving and stopping");
  }
  return signals;
}

int64_t Trainer::NextScheduledEvaluation() const {
  return std::min(NextEvaluation(cadence_, progress_.steps_per_epoch, progress_.step),
                  schedule_.total_steps());
}

}  // namespace trainmark
