#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/weights.h"
#include "common/kernels/choice.h"
#include "common/logging/progress_line.h"
#include "common/lr/schedule.h"
#include "common/train/commands.h"
#include "common/train/console_hook.h"
#include "common/train/evaluate.h"
#include "common/train/mllog_hook.h"
#include "common/train/profile_hook.h"
#include "common/train/scoring.h"
#include "common/train/target.h"
#include "common/train/trainer.h"
#include "common/train/training_step.h"

namespace trainmark {
namespace {

Summary Summarize(const Job& job, const Trainer& trainer, const absl::Status& error) {
  const Progress& progress = trainer.progress();
  const bool finished = error.ok() && trainer.finished();
  Summary summary = {
      .error = error,
      .target_missed = finished && !progress.succeeded,
      .steps = progress.step,
      .samples = progress.step * progress.global_batch_size,
      .seconds = trainer.seconds(),
      .timed_samples = (progress.step - progress.first_step) * progress.global_batch_size,
      .unscored_because = ReasonsNotToScore(job.request(), progress),
      .details = {{"target_met", progress.target_met},
                  {"finished", finished},
                  {"resumed_from_step", progress.first_step},
                  {"losses", progress.losses}}};
  if (progress.evaluation.samples > 0) summary.evaluation = progress.evaluation;
  return summary;
}

std::string Verdict(const Trainer& trainer, const TargetConfig& target) {
  const Progress& progress = trainer.progress();
  const char* outcome = !trainer.finished()   ? "stopped by --max_steps"
                        : progress.target_met ? "met the target"
                        : target.enabled()    ? "missed the target"
                                              : "finished the schedule";
  return absl::StrFormat("%s after %d steps and %s: %s", outcome, progress.step,
                         FormatDuration(trainer.seconds()), Format(progress.evaluation.metrics));
}

}  // namespace

absl::StatusOr<ExitCode> TrainCommand(Job& job) {
  const RunConfig& config = job.config();
  std::optional<Checkpoint> checkpoint;
  if (job.request().arguments.resume) {
    TM_RETURN_IF_ERROR(job.ClaimRunFolder());
    TM_ASSIGN_OR_RETURN(checkpoint,
                        OpenNewestCheckpoint(job.run_folder() / kCheckpointsFolder, job.journal()));
    if (!checkpoint)
      job.journal().Say("there is no checkpoint to resume, so the run starts afresh");
  }
  if (!checkpoint) TM_RETURN_IF_ERROR(job.LoadInitialWeights());
  TM_ASSIGN_OR_RETURN(const Data data, job.workload().OpenData(Splits::kBoth));
  TM_ASSIGN_OR_RETURN(
      const Schedule schedule,
      Schedule::Create(config.schedule(),
                       DivideRoundingUp(data.training->size(), config.global_batch_size())));
  job.journal().Say(
      absl::StrFormat("%d training and %d validation samples  batch %d  steps %d  target %s",
                      data.training->size(), data.validation->size(), config.global_batch_size(),
                      schedule.total_steps(), Describe(config.target())));
  TrainingStep step(job);
  Trainer trainer(job, data, schedule, step);
  if (checkpoint) TM_RETURN_IF_ERROR(trainer.Resume(*std::exchange(checkpoint, {})));
  TM_RETURN_IF_ERROR(step.WarmUp());
  if (ActsAsGpu(job.device())) WarmUpEvaluation(job, data.validation->size());

  // Only now, so that a mistake in the input leaves no half-made run behind.
  if (job.run_folder().empty()) TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(job.BeginAttempt());
  trainer.AddHook(std::make_unique<ConsoleHook>(job.journal()));
  if (job.request().arguments.profile) trainer.AddHook(std::make_unique<ProfileHook>(job));
  if (job.communicator().is_leader()) {
    TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> mllog, MllogHook::Create(job, schedule));
    trainer.AddHook(std::move(mllog));
  }
  const absl::Status status = CatchExceptions([&] { return trainer.Run(); });
  if (status.ok()) job.journal().Say(Verdict(trainer, config.target()));
  Summary summary = Summarize(job, trainer, status);
  summary.details["graph_replays"] = step.replays();
  return Conclude(job, summary);
}

}  // namespace trainmark
