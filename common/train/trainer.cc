#include "common/train/trainer.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/checkpoint/weights.h"
#include "common/device/device.h"
#include "common/distributed/blame.h"
#include "common/distributed/watchdog.h"
#include "common/metrics/merge.h"
#include "common/train/run_folder.h"
#include "common/train/saved_config.h"
#include "common/train/target.h"

namespace trainmark {

Trainer::Trainer(Job& job, const OpenedData& data, const Schedule& schedule, TrainingStep& step)
    : job_(job),
      data_(data),
      schedule_(schedule),
      step_(step),
      cadence_(RoundCadence(job.config().evaluation(), data.training->size(),
                            job.config().global_batch_size())),
      config_text_(ConfigTextForWeights(job.request().config)),
      losses_(job.workload().OnlyLogged(), job.communicator()),
      timer_(job.device(), job.communicator(), job.config().global_batch_size()),
      stragglers_(job) {
  State weights = job.weights();
  weights.AddText(kConfigText, config_text_);
  state_.Add(kModelPrefix, weights);
  if (!job.config().checkpoint().weights_only()) step.AddState(state_);

  const int64_t total = schedule.total_steps();
  progress_ = {.last_step = std::min(total, job.request().arguments.max_steps.value_or(total)),
               .steps_per_epoch = schedule.steps_per_epoch(),
               .global_batch_size = job.config().global_batch_size(),
               .training_samples = data.training->size(),
               .validation_samples = data.validation->size()};
  position_.set_data_fingerprint(data.fingerprint);
  position_.set_data_content_digest(data.content_digest);
  position_.set_world_size(job.communicator().shard().world_size);
  position_.set_threads(job.threads());
  position_.set_precision(Precision::Value_Name(job.precision()));
}

void Trainer::AddHook(std::unique_ptr<Hook> hook) {
  hooks_.push_back(std::move(hook));
  std::ranges::stable_sort(hooks_, std::greater(), &Hook::priority);
}

absl::Status Trainer::Resume(const Checkpoint& checkpoint) {
  const Position& saved = checkpoint.position;
  if (saved.data_fingerprint() != position_.data_fingerprint() ||
      (saved.has_data_content_digest() &&
       saved.data_content_digest() != position_.data_content_digest())) {
    return BadInput(
        "%s was made with other samples than --data holds; to go on with these, start a "
        "new run with --preset=%s --weights=%s",
        checkpoint.folder.string(), (job_.run_folder() / kConfigFile).string(),
        job_.run_folder().string());
  }
  TM_RETURN_IF_ERROR(At(checkpoint.folder.string(), checkpoint.state.Restore(state_)));
  progress_.first_step = progress_.step = progress_.saved_step = saved.step();
  job_.communicator().activity().SetStep(saved.step());
  job_.journal().Say(absl::StrFormat("resuming after step %d", saved.step()));
  if (saved.world_size() != position_.world_size() || saved.threads() != position_.threads() ||
      saved.precision() != position_.precision()) {
    job_.journal().Say(
        absl::StrFormat("note: it ran with %d ranks of %d threads in %s, so the results will not "
                        "repeat bit for bit",
                        saved.world_size(), saved.threads(), saved.precision()));
  }
  // What was saved, but with this attempt's ranks, threads and precision.
  const Position attempt = std::exchange(position_, saved);
  position_.MergeFrom(attempt);
  return absl::OkStatus();
}

absl::Status Trainer::PrepareToSave() {
  return saver_.emplace(job_, state_, position_, progress_.steps_per_epoch).CheckSpace();
}

absl::Status Trainer::Run(std::optional<int64_t> start_ms) {
  TM_RETURN_IF_ERROR(saver_->Begin());
  Synchronize(job_.device());
  // Before the barrier, so that no rank takes a step while another would still end on a signal.
  if (Watchdog* watchdog = job_.communicator().watchdog()) watchdog->LeaveStopSignalsToCaller();
  job_.communicator().Barrier();

  TM_RETURN_IF_ERROR(Notify(Event::kRunStart, start_ms.value_or(NowMilliseconds())));
  absl::Status status = CatchExceptions([&] { return Loop(); });
  if (position_.target_met()) signal_ = 0;
  progress_.succeeded = status.ok() && signal_ == 0 &&
                        (job_.config().target().enabled() ? progress_.target_met : finished());
  status.Update(Notify(Event::kRunEnd));
  seconds_ = progress_.seconds();
  if (!status.ok()) {
    status.Update(saver_->Finish());
    return status;
  }
  stragglers_.Finish();
  const bool went_past =
      position_.target_met() && scored_state_ && progress_.evaluation.step < progress_.step;
  TM_RETURN_IF_ERROR(went_past ? ReturnToScoredStep() : Save(/*last=*/true));
  return AddFinalScores();
}

absl::Status Trainer::Loop() {
  // A resumed run may owe scores, and does if it has no step left.
  scheduled_evaluation_ = position_.owes_scores() ? progress_.step : NextScheduledEvaluation();
  if (position_.owes_scores() || done()) TM_RETURN_IF_ERROR(EvaluateNow());
  if (done()) return absl::OkStatus();

  Loader loader = job_.LoadTraining(*data_.training, progress_.step, progress_.last_step);
  while (!done()) {
    if (!epoch_) {
      epoch_.emplace();
      TM_RETURN_IF_ERROR(Notify(Event::kEpochStart));
    }
    TM_ASSIGN_OR_RETURN(const Ballot ballot, TakeStep(loader));
    TM_RETURN_IF_ERROR(AfterStep(ballot));
  }
  return EndEpoch();
}

// The ballots are counted while the step runs, so a signal takes effect at the end of the next.
absl::StatusOr<Ballot> Trainer::TakeStep(Loader& loader) {
  job_.communicator().activity().SetStep(progress_.step + 1);
  const Activity::Span span(job_.communicator().activity(), "training", Activity::kOpenEnded);
  timer_.StartStep();
  CastBallot();
  TM_ASSIGN_OR_RETURN(const Batch batch, job_.NextBatch(loader));
  timer_.InputArrived();
  progress_.learning_rate = schedule_.RateAt(progress_.step);
  const Losses losses = step_.Run(batch.To(job_.device()), progress_.step, progress_.learning_rate,
                                  schedule_.WarmUpLeftAt(progress_.step));
  const Ballot ballot = CountBallots();
  timer_.EndStep();

  ++progress_.step;
  ++epoch_->steps;
  ++steps_taken_;
  TM_RETURN_IF_ERROR(losses_.Add(losses));
  return ballot;
}

absl::Status Trainer::AfterStep(const Ballot& ballot) {
  TM_RETURN_IF_ERROR(Notify(Event::kStepEnd));
  if (!ballot.writing) TM_RETURN_IF_ERROR(ReportSave());
  if (pending_ && !ballot.scoring) TM_RETURN_IF_ERROR(CollectScores(/*wait=*/true));

  const int64_t step = progress_.step;
  const bool evaluate =
      (step == scheduled_evaluation_ || step == progress_.last_step) && !position_.target_met();
  const bool save = ballot.save_is_due || saver_->IsDue(step, evaluate);
  const bool pause = evaluate || save || done();
  const bool epoch_ends = step % progress_.steps_per_epoch == 0 || done();
  if (pause || epoch_ends || step % job_.config().logging().every_steps() == 0) {
    TM_RETURN_IF_ERROR(ReportLosses());
  }
  if (pause) TM_RETURN_IF_ERROR(CheckWeights());
  if (epoch_ends) TM_RETURN_IF_ERROR(EndEpoch());
  if (evaluate) TM_RETURN_IF_ERROR(EvaluateNow());
  return (save || saver_->IsContender(step)) && !done() ? Save(/*last=*/false) : absl::OkStatus();
}

absl::Status Trainer::ReportLosses() {
  TM_ASSIGN_OR_RETURN(progress_.losses, losses_.Drain(progress_.step, epoch_->losses));
  progress_.pace = timer_.Drain(epoch_->times);
  stragglers_.Add(SplitOf(progress_.pace->times), progress_.pace->steps);
  return Notify(Event::kLosses);
}

// The losses do not show what the last update did, nor what became of batch norm's statistics.
absl::Status Trainer::CheckWeights() {
  const std::optional<std::string> name = FindNonFinite(job_.weights(), job_.communicator());
  if (!name) return absl::OkStatus();
  return Shared(absl::OutOfRangeError(
      absl::StrFormat("%s is not finite after step %d; training has diverged, so try a lower "
                      "schedule.peak_learning_rate",
                      *name, progress_.step)));
}

absl::Status Trainer::EndEpoch() {
  if (!epoch_) return absl::OkStatus();
  progress_.epoch = *std::exchange(epoch_, {});
  progress_.epoch.times = MergeOverRanks(progress_.epoch.times, job_.communicator());
  seconds_in_steps_ += progress_.epoch.steps * GlobalMeans(progress_.epoch.times)[kStepTime];
  return Notify(Event::kEpochEnd);
}

// A stop signal cuts this short, and leaves the scores to the resumed run.
absl::Status Trainer::EvaluateNow() {
  if (pending_) {
    TM_RETURN_IF_ERROR(CollectScores(/*wait=*/true));
    if (position_.target_met()) return absl::OkStatus();
  }
  // One that only --max_steps called for must not end the run, or resuming would change its course.
  pending_is_scheduled_ = progress_.step == scheduled_evaluation_;
  if (pending_is_scheduled_) position_.set_owes_scores(true);
  scheduled_evaluation_ = NextScheduledEvaluation();
  if (signal_ != 0) return absl::OkStatus();

  TM_RETURN_IF_ERROR(Notify(Event::kEvaluationStart));
  TM_ASSIGN_OR_RETURN(pending_, Infer(job_, *data_.validation, progress_.step,
                                      std::bind_front(&Trainer::GoOnEvaluating, this)));
  if (!pending_) return absl::OkStatus();

  saver_->NoteScoring(progress_.step);
  const bool overlap = job_.config().evaluation().overlap() && !job_.config().deterministic();
  TM_RETURN_IF_ERROR(CollectScores(/*wait=*/!overlap || done()));
  if (!pending_ || done()) return absl::OkStatus();
  if (job_.config().target().enabled()) scored_state_.emplace(state_);
  return Notify(Event::kScoringAside);
}

absl::StatusOr<bool> Trainer::GoOnEvaluating(double share_done) {
  progress_.evaluated_share = share_done;
  TM_RETURN_IF_ERROR(Notify(Event::kEvaluationStep));
  CastBallot();
  return CountBallots().signal == 0;
}

// Returns whether they are ready. The other ranks wait by voting again, so that scoring may outlast
// the timeout.
bool Trainer::AwaitScores(bool wait) {
  for (CastBallot(); CountBallots().scoring; CastBallot()) {
    if (!wait || signal_ != 0) return false;
    pending_->busy(std::chrono::milliseconds(50));
  }
  return true;
}

absl::Status Trainer::CollectScores(bool wait) {
  if (!AwaitScores(wait)) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(progress_.evaluation,
                      std::exchange(pending_, nullptr)->Collect(job_.communicator()));
  progress_.target_met = IsMet(job_.config().target(), progress_.evaluation.metrics);
  if (pending_is_scheduled_) position_.set_target_met(progress_.target_met);
  position_.clear_owes_scores();
  saver_->NoteScores(progress_.evaluation);
  NoteRecords();
  return Notify(Event::kEvaluationEnd);
}

// A stop signal leaves these to the resumed run too.
absl::Status Trainer::AddFinalScores() {
  std::unique_ptr<Evaluator> evaluator = job_.workload().CreateFinalEvaluator();
  if (!evaluator || signal_ != 0) return absl::OkStatus();
  job_.journal().Say("the clock has stopped; working out the final scores");
  TM_ASSIGN_OR_RETURN(pending_,
                      Infer(job_, *data_.validation, progress_.step,
                            std::bind_front(&Trainer::GoOnEvaluating, this), std::move(evaluator)));
  if (!pending_ || !AwaitScores(/*wait=*/true)) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(const Evaluation evaluation,
                      std::exchange(pending_, nullptr)->Collect(job_.communicator()));
  for (const auto& score : evaluation.metrics) {
    if (progress_.evaluation.metrics.insert(score).second) progress_.final_scores.insert(score);
  }
  return Notify(Event::kFinalScores);
}

void Trainer::NoteRecords() {
  for (const auto& [metric, better] : job_.request().definition.records) {
    const double value = progress_.evaluation.metrics.at(metric);
    Position::Record& record = (*position_.mutable_records())[metric];
    const bool beaten = better == Better::kHigher ? value > record.value() : value < record.value();
    if (record.has_value() && !beaten) continue;
    record.set_value(value);
    record.set_step(progress_.evaluation.step);
  }
}

absl::Status Trainer::ReturnToScoredStep() {
  job_.journal().Say(absl::StrFormat("the run keeps the weights of step %d, which met the target",
                                     progress_.evaluation.step));
  scored_state_->Restore();
  progress_.step = progress_.evaluation.step;
  position_.set_step(progress_.step);
  TM_RETURN_IF_ERROR(saver_->SaveEarlierStep());
  return ReportSave();
}

absl::Status Trainer::Save(bool last) {
  position_.set_step(progress_.step);
  TM_RETURN_IF_ERROR(saver_->Save(last));
  return last ? ReportSave() : absl::OkStatus();
}

absl::Status Trainer::ReportSave() {
  TM_RETURN_IF_ERROR(saver_->Finish());
  const bool news =
      std::exchange(progress_.saved_step, saver_->saved_step()) != saver_->saved_step();
  return news ? Notify(Event::kSaved) : absl::OkStatus();
}

absl::Status Trainer::Notify(Event event, int64_t now_ms) {
  progress_.now_ms = now_ms;
  if (event == Event::kRunStart) progress_.start_ms = progress_.now_ms;
  progress_.next_evaluation = std::min(scheduled_evaluation_, progress_.last_step);
  for (const auto& hook : hooks_) TM_RETURN_IF_ERROR(hook->On(event, progress_));
  return absl::OkStatus();
}

void Trainer::CastBallot() {
  const bool out_of_time = job_.communicator().is_leader() && saver_->IsDeadlineNear();
  Cast({.signal = out_of_time ? kDeadlineSignal : CaughtStopSignal(),
        .signalled_rank = job_.communicator().shard().rank,
        .save_is_due = job_.communicator().is_leader() && saver_->IsDueByTime(),
        .writing = saver_->writing(),
        .scoring = pending_ && pending_->busy()},
       job_.communicator());
}

Ballot Trainer::CountBallots() {
  const Ballot ballot = Count(job_.communicator());
  if (ballot.signal != 0 && std::exchange(signal_, ballot.signal) == 0) {
    const std::string cause =
        signal_ == kDeadlineSignal
            ? "the deadline is near"
            : absl::StrCat(job_.communicator().meeting().Name(ballot.signalled_rank), " got ",
                           StopSignalName(signal_));
    job_.journal().Say(cause + "; saving and stopping");
  }
  return ballot;
}

int64_t Trainer::NextScheduledEvaluation() const {
  return std::min(NextEvaluation(cadence_, progress_.steps_per_epoch, progress_.step),
                  schedule_.total_steps());
}

}  // namespace trainmark
