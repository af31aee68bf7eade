#include "common/train/trainer.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/weights.h"
#include "common/data/loader.h"
#include "common/device/device.h"
#include "common/device/trace.h"
#include "common/train/evaluate.h"
#include "common/train/run_folder.h"
#include "common/train/saved_config.h"
#include "common/train/target.h"

namespace trainmark {

Trainer::Trainer(Job& job, const Data& data, const Schedule& schedule, TrainingStep& step)
    : job_(job),
      data_(data),
      schedule_(schedule),
      step_(step),
      config_text_(ConfigTextForWeights(job.request().config)) {
  State weights = job.weights();
  weights.AddText(kConfigText, config_text_);
  state_.Add(kModelPrefix, weights);
  step.AddState(state_);
  const int64_t total = schedule.total_steps();
  progress_ = {.last_step = std::min(total, job.request().arguments.max_steps.value_or(total)),
               .steps_per_epoch = schedule.steps_per_epoch(),
               .global_batch_size = job.config().global_batch_size(),
               .training_samples = data.training->size(),
               .validation_samples = data.validation->size()};
  position_.set_data_fingerprint(data.training->Fingerprint() + " " +
                                 data.validation->Fingerprint());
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
  if (saved.data_fingerprint() != position_.data_fingerprint()) {
    return BadInput(
        "%s was made with other samples than --data holds; to go on with these, start a "
        "new run with --preset=%s --weights=%s",
        checkpoint.folder.string(), (job_.run_folder() / kConfigFile).string(),
        job_.run_folder().string());
  }
  TM_RETURN_IF_ERROR(At(checkpoint.folder.string(), checkpoint.state.Restore(state_)));
  progress_.first_step = progress_.step = saved.step();
  position_.set_target_met(saved.target_met());
  job_.journal().Say(absl::StrFormat("resuming after step %d", saved.step()));
  if (saved.world_size() != position_.world_size() || saved.threads() != position_.threads() ||
      saved.precision() != position_.precision()) {
    job_.journal().Say(
        absl::StrFormat("note: it ran with %d ranks of %d threads in %s, so the results will not "
                        "repeat bit for bit",
                        saved.world_size(), saved.threads(), saved.precision()));
  }
  return absl::OkStatus();
}

absl::Status Trainer::Run() {
  Synchronize(job_.device());
  job_.communicator().Barrier();
  TM_RETURN_IF_ERROR(Notify(Event::kRunStart));
  absl::Status status = CatchExceptions([&] { return Loop(); });
  progress_.succeeded =
      status.ok() && (job_.config().target().enabled() ? progress_.target_met : finished());
  status.Update(Notify(Event::kRunEnd));
  seconds_ = progress_.seconds();
  if (!status.ok() || progress_.step == progress_.first_step) return status;
  return Save();
}

absl::Status Trainer::Loop() {
  // A resumed run may have no step left, and still owes its scores.
  if (done()) return EvaluateNow();
  scheduled_evaluation_ = NextScheduledEvaluation();
  Loader loader = job_.LoadTraining(*data_.training, progress_.step, progress_.last_step);
  while (!done()) {
    if (!std::exchange(in_epoch_, true)) TM_RETURN_IF_ERROR(Notify(Event::kEpochStart));
    TM_ASSIGN_OR_RETURN(const Batch batch, loader.Next());
    progress_.learning_rate = schedule_.RateAt(progress_.step);
    losses_.Add(step_.Run(batch.To(job_.device()), progress_.step, progress_.learning_rate));
    ++progress_.step;
    TM_RETURN_IF_ERROR(AfterStep());
  }
  return EndEpoch();
}

absl::Status Trainer::AfterStep() {
  TM_RETURN_IF_ERROR(Notify(Event::kStepEnd));
  const int64_t step = progress_.step;
  const bool evaluate = step == scheduled_evaluation_ || done();
  const int64_t save_every = job_.config().checkpoint().every_steps();
  const bool save = save_every > 0 ? step % save_every == 0 : evaluate;
  if (evaluate || save || step % job_.config().logging().every_steps() == 0) {
    TM_ASSIGN_OR_RETURN(progress_.losses, losses_.Drain(step, job_.communicator()));
    TM_RETURN_IF_ERROR(Notify(Event::kLosses));
  }
  if (evaluate || save) TM_RETURN_IF_ERROR(CheckWeights());
  if (step % progress_.steps_per_epoch == 0 || done()) TM_RETURN_IF_ERROR(EndEpoch());
  if (evaluate) TM_RETURN_IF_ERROR(EvaluateNow());
  return save && !done() ? Save() : absl::OkStatus();
}

// The losses do not show what the last update did, nor what became of batch norm's statistics.
absl::Status Trainer::CheckWeights() {
  const std::optional<std::string> name = FindNonFinite(job_.weights(), job_.communicator());
  if (!name) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrFormat("%s is not finite after step %d; training has diverged, so try a lower "
                      "schedule.peak_learning_rate",
                      *name, progress_.step));
}

absl::Status Trainer::EndEpoch() {
  return std::exchange(in_epoch_, false) ? Notify(Event::kEpochEnd) : absl::OkStatus();
}

absl::Status Trainer::EvaluateNow() {
  TM_RETURN_IF_ERROR(Notify(Event::kEvaluationStart));
  TM_ASSIGN_OR_RETURN(progress_.evaluation, Evaluate(job_, *data_.validation));
  progress_.target_met = IsMet(job_.config().target(), progress_.evaluation.metrics);
  // One that only --max_steps called for must not end the run, or resuming would change its course.
  if (progress_.step == scheduled_evaluation_) position_.set_target_met(progress_.target_met);
  scheduled_evaluation_ = NextScheduledEvaluation();
  return Notify(Event::kEvaluationEnd);
}

int64_t Trainer::NextScheduledEvaluation() const {
  return std::min(
      NextEvaluation(job_.config().evaluation(), progress_.steps_per_epoch, progress_.step),
      schedule_.total_steps());
}

absl::Status Trainer::Save() {
  const TraceRange range("save");
  position_.set_step(progress_.step);
  TM_RETURN_IF_ERROR(SaveCheckpoint(state_, position_, job_.run_folder() / kCheckpointsFolder,
                                    job_.communicator()));
  return Notify(Event::kSaved);
}

absl::Status Trainer::Notify(Event event) {
  progress_.now_ms = NowMilliseconds();
  if (event == Event::kRunStart) progress_.start_ms = progress_.now_ms;
  progress_.next_evaluation = std::min(scheduled_evaluation_, progress_.last_step);
  for (const auto& hook : hooks_) TM_RETURN_IF_ERROR(hook->On(event, progress_));
  return absl::OkStatus();
}

}  // namespace trainmark
