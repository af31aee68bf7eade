#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/weights.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/distributed/agreement.h"
#include "common/distributed/patience.h"
#include "common/logging/progress_line.h"
#include "common/lr/schedule.h"
#include "common/train/commands.h"
#include "common/train/console_hook.h"
#include "common/train/evaluate.h"
#include "common/train/metrics_hook.h"
#include "common/train/mirroring.h"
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
  Summary summary = {.error = error,
                     .target_missed = finished && !progress.succeeded,
                     .interrupted = trainer.signal() != 0,
                     .steps = progress.step,
                     .samples = progress.step * progress.global_batch_size,
                     .seconds = trainer.seconds(),
                     .timed_samples = trainer.steps_taken() * progress.global_batch_size,
                     .unscored_because = ReasonsNotToScore(job.request(), progress),
                     .details = {{"target_met", progress.target_met},
                                 {"finished", finished},
                                 {"resumed_from_step", progress.first_step},
                                 {"losses", ToJson(progress.losses)},
                                 {"save_stall_seconds", trainer.seconds_stalled_by_saves()}}};
  if (progress.evaluation.samples > 0) {
    summary.evaluation = progress.evaluation;
    summary.details["eval_step"] = progress.evaluation.step;
    summary.details["test_samples_per_second"] =
        progress.evaluation.samples / progress.evaluation.inference_seconds;
  }
  if (error.ok() && summary.timed_samples > 0) {
    summary.details["train_samples_per_second"] =
        summary.timed_samples / trainer.seconds_in_steps();
  }
  for (const auto& [metric, better] : job.request().definition.records) {
    const auto record = trainer.position().records().find(metric);
    if (record == trainer.position().records().end()) continue;
    summary.details.update(ToJson(
        {{"best_" + metric, record->second.value()},
         {"best_" + metric + "_epoch", 1.0 * record->second.step() / progress.steps_per_epoch}}));
  }
  std::ranges::move(job.workload().Departures(), std::back_inserter(summary.unscored_because));
  if (const Position& position = trainer.position(); position.has_best_step()) {
    summary.details["best_step"] = position.best_step();
    summary.details.update(ToJson({{"best_score", position.best_score()}}));
  }
  summary.details.update(trainer.stragglers().Summarize());
  if (summary.interrupted) summary.unscored_because.emplace_back("a signal stopped it");
  return summary;
}

std::string Verdict(const Trainer& trainer, const Job& job) {
  const TargetConfig& target = job.config().target();
  const Progress& progress = trainer.progress();
  if (trainer.signal() != 0 && job.config().checkpoint().weights_only()) {
    return absl::StrFormat("interrupted by %s after %d steps", StopSignalName(trainer.signal()),
                           progress.step);
  }
  if (trainer.signal() != 0) {
    return absl::StrFormat("interrupted by %s and saved after %d steps; go on with --resume",
                           StopSignalName(trainer.signal()), progress.step);
  }
  const char* outcome = !trainer.finished()   ? "stopped by --max_steps"
                        : progress.target_met ? "met the target"
                        : target.enabled()    ? "missed the target"
                                              : "finished the schedule";
  return absl::StrFormat("%s after %d steps and %s: %s", outcome, progress.step,
                         FormatDuration(trainer.seconds()),
                         Format(progress.evaluation.metrics, job.request().definition.headline));
}

// Nothing unless the run is resumed and has saved.
absl::StatusOr<std::optional<Checkpoint>> FindCheckpoint(Job& job) {
  if (!job.request().arguments.resume) return std::nullopt;
  TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  std::optional<Checkpoint> checkpoint;
  TM_RETURN_IF_ERROR(Patiently(job.side(), [&]() -> absl::Status {
    TM_ASSIGN_OR_RETURN(checkpoint,
                        OpenNewestCheckpoint(job.run_folder() / kCheckpointsFolder, job.journal()));
    return absl::OkStatus();
  }));
  TM_RETURN_IF_ERROR(CheckSame("the newest checkpoint, which must be on a shared file system",
                               checkpoint ? checkpoint->folder.filename() : "none",
                               job.communicator()));
  if (!checkpoint) job.journal().Say("there is no checkpoint to resume, so the run starts afresh");
  return checkpoint;
}

absl::Status WarmUp(Job& job, TrainingStep& step, int64_t validation_samples) {
  TM_RETURN_IF_ERROR(step.WarmUp());
  if (ActsAsGpu(job.device())) WarmUpEvaluation(job, validation_samples);
  return absl::OkStatus();
}

// Warms up for the benchmark's data without having opened it, and returns the time of run_start.
absl::StatusOr<int64_t> StartClockEarly(Job& job, TrainingStep& step) {
  const Request& request = job.request();
  TM_RETURN_IF_ERROR(
      WarmUp(job, step, request.definition.BenchmarkOf(request.config)->validation_samples));
  Synchronize(job.device());
  job.communicator().Barrier();
  job.journal().Say("the clock starts before the data is opened, as the closed division asks");
  return NowMilliseconds();
}

absl::Status AddHooks(const Job& job, const Schedule& schedule, int64_t time_ms, Trainer& trainer) {
  trainer.AddHook(std::make_unique<ConsoleHook>(job.journal(), job.request().definition.headline));
  if (job.request().arguments.profile) trainer.AddHook(std::make_unique<ProfileHook>(job));
  if (!job.communicator().is_leader()) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> mllog, MllogHook::Create(job, schedule, time_ms));
  trainer.AddHook(std::move(mllog));
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> metrics, MetricsHook::Create(job));
  trainer.AddHook(std::move(metrics));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitCode> TrainCommand(Job& job) {
  const RunConfig& config = job.config();
  TM_ASSIGN_OR_RETURN(std::optional<Checkpoint> checkpoint, FindCheckpoint(job));
  if (!checkpoint) TM_RETURN_IF_ERROR(job.LoadInitialWeights());

  std::optional<TrainingStep> step;
  std::optional<int64_t> start_ms;
  if (!checkpoint && OpensDataOnClock(job.request())) {
    TM_ASSIGN_OR_RETURN(start_ms, StartClockEarly(job, step.emplace(job)));
  }
  TM_ASSIGN_OR_RETURN(const OpenedData data, job.OpenData(Splits::kBoth));
  TM_ASSIGN_OR_RETURN(
      const Schedule schedule,
      Schedule::Create(config.schedule(), job.TrainingOrder(*data.training).steps_per_epoch()));
  job.journal().Say(
      absl::StrFormat("%d training and %d validation samples  batch %d  steps %d  target %s",
                      data.training->size(), data.validation->size(), config.global_batch_size(),
                      schedule.total_steps(), Describe(config.target())));
  Trainer trainer(job, data, schedule, step ? *step : step.emplace(job));
  if (checkpoint) TM_RETURN_IF_ERROR(trainer.Resume(*std::exchange(checkpoint, {})));
  if (!start_ms) TM_RETURN_IF_ERROR(WarmUp(job, *step, data.validation->size()));

  // Only now, so that a mistake in the input leaves no half-made run behind.
  if (job.run_folder().empty()) TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(trainer.PrepareToSave());
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Mirroring> mirroring, Mirroring::Start(job));
  TM_RETURN_IF_ERROR(job.BeginAttempt());
  TM_RETURN_IF_ERROR(AddHooks(job, schedule, start_ms.value_or(NowMilliseconds()), trainer));

  const absl::Status status = CatchExceptions([&] { return trainer.Run(start_ms); });
  if (status.ok()) job.journal().Say(Verdict(trainer, job));
  Summary summary = Summarize(job, trainer, status);
  std::ranges::move(BrokenClockRules(job.request(), trainer.progress().start_ms,
                                     data.samples_were_read && !start_ms),
                    std::back_inserter(summary.unscored_because));
  summary.details.update({{"graph_replays", step->replays()},
                          {"data_sha256", data.Digest()},
                          {"content_sha256", data.content_digest},
                          {"recipe_keys", job.request().config.Keys(Key::RECIPE)}});
  return Conclude(job, summary, [&] { mirroring.reset(); });
}

}  // namespace trainmark
