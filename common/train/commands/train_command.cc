#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/mapped_file.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/checkpoint/checkpoint.h"
#include "common/checkpoint/weights.h"
#include "common/device/device.h"
#include "common/device/fast_path.h"
#include "common/formats/json.h"
#include "common/formats/run_files.h"
#include "common/logging/goodput.h"
#include "common/logging/progress_line.h"
#include "common/lr/schedule.h"
#include "common/train/commands/commands.h"
#include "common/train/commands/utilisation.h"
#include "common/train/definition.h"
#include "common/train/hooks/card_log.h"
#include "common/train/hooks/console_hook.h"
#include "common/train/hooks/metrics_hook.h"
#include "common/train/hooks/mirroring.h"
#include "common/train/hooks/mllog_hook.h"
#include "common/train/hooks/profile_hook.h"
#include "common/train/hooks/timeline_hook.h"
#include "common/train/loop/batches.h"
#include "common/train/loop/evaluate.h"
#include "common/train/loop/trainer.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/eligibility.h"
#include "common/train/run/runtime.h"
#include "common/train/run/saved_config.h"
#include "common/train/run/target.h"

namespace trainmark {
namespace {

Summary Summarize(const Job& job, const Trainer& trainer, const absl::Status& error,
                  std::vector<std::string> ineligible_because) {
  const Progress& progress = trainer.progress();
  const bool finished = error.ok() && trainer.finished();
  Summary summary = {.error = error,
                     .target_missed = finished && !progress.succeeded,
                     .interrupted = trainer.signal() != 0,
                     .steps = progress.step,
                     .samples = progress.step * progress.global_batch_size,
                     .seconds = trainer.seconds(),
                     .timed_samples = trainer.steps_taken() * progress.global_batch_size,
                     .ineligible_because = std::move(ineligible_because),
                     .details = {{"target_met", progress.target_met},
                                 {"finished", finished},
                                 {"resumed_from_step", progress.first_step},
                                 {"steps_taken", trainer.steps_taken()},
                                 {"losses", ToJson(progress.losses)},
                                 {"save_stall_seconds", trainer.seconds_stalled_by_saves()}}};
  if (progress.evaluation.samples > 0) {
    summary.metrics = progress.evaluation.metrics;
    summary.eval_samples = progress.evaluation.samples;
    summary.details["eval_step"] = progress.evaluation.step;
    summary.details["test_samples_per_second"] =
        progress.evaluation.samples / progress.evaluation.inference_seconds;
  }
  if (error.ok() && summary.timed_samples > 0) {
    summary.details["train_samples_per_second"] =
        summary.timed_samples / trainer.seconds_in_steps();
  }
  for (const auto& [metric, better] : job.request().definition.reporting.best) {
    const auto record = trainer.position().records().find(metric);
    if (record == trainer.position().records().end()) continue;
    summary.details.update(ToJson(
        {{"best_" + metric, record->second.value()},
         {"best_" + metric + "_epoch", 1.0 * record->second.step() / progress.steps_per_epoch}}));
  }

  if (const Position& position = trainer.position(); position.has_best_step()) {
    summary.details["best_step"] = position.best_step();
    summary.details.update(ToJson({{"best_score", position.best_score()}}));
  }
  summary.details.update(trainer.stragglers().Summarize());
  if (summary.interrupted) summary.ineligible_because.emplace_back("a signal stopped it");
  return summary;
}

std::string DescribeRunEnding(const Trainer& trainer, const Job& job) {
  const TargetConfig& target = job.runtime().config.target();
  const Progress& progress = trainer.progress();
  if (trainer.signal() != 0 && job.runtime().config.checkpoint().weights_only()) {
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
  return absl::StrFormat(
      "%s after %d steps and %s: %s", outcome, progress.step, FormatDuration(trainer.seconds()),
      Format(progress.evaluation.metrics, job.request().definition.reporting.headline));
}

// Returns the checkpoint to resume from, or nullopt without --resume or if the run has saved none.
absl::StatusOr<std::optional<Checkpoint>> FindCheckpoint(Job& job) {
  const Runtime& runtime = job.runtime();
  if (!job.request().arguments.resume) return std::nullopt;
  TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_ASSIGN_OR_RETURN(std::optional<Checkpoint> checkpoint,
                      OpenNewestCheckpoint(job.run_folder() / kCheckpointsFolder, runtime.journal,
                                           *runtime.side_communicator));
  if (!checkpoint)
    runtime.journal.Say("there is no checkpoint to resume, so the run starts afresh");
  return checkpoint;
}

absl::Status WarmUp(Job& job, TrainingStep& step, int64_t validation_samples) {
  TM_RETURN_IF_ERROR(step.WarmUp());
  if (ActsAsGpu(job.runtime().device))
    WarmUpEvaluation(job.runtime(), job.workload(), validation_samples);
  return absl::OkStatus();
}

// Warms up for the sizes of the benchmark's data without opening it, and returns the time of
// run_start.
absl::StatusOr<int64_t> StartClockEarly(Job& job, TrainingStep& step) {
  const Runtime& runtime = job.runtime();
  const Request& request = job.request();
  TM_RETURN_IF_ERROR(
      WarmUp(job, step, BenchmarkOf(request.definition, request.config)->validation_samples));
  Synchronize(runtime.device);
  runtime.communicator.Barrier();
  runtime.journal.Say("the clock starts before the data is opened, as the closed division asks");
  return NowMilliseconds();
}

absl::Status AddHooks(const Job& job, const Data& data, const Schedule& schedule, int64_t time_ms,
                      Trainer& trainer) {
  const Runtime& runtime = job.runtime();
  trainer.AddHook(std::make_unique<ConsoleHook>(runtime.journal,
                                                job.request().definition.reporting.headline,
                                                TokensPerSample(job.request(), data)));
  if (job.request().arguments.profile)
    trainer.AddHook(std::make_unique<ProfileHook>(runtime, job.run_folder()));
  if (!runtime.communicator.is_leader()) return absl::OkStatus();
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> mllog,
                      MllogHook::Create(job.request(), runtime, job.workload(), job.run_folder(),
                                        schedule, time_ms));
  trainer.AddHook(std::move(mllog));
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> metrics,
                      MetricsHook::Create(runtime, job.run_folder()));
  trainer.AddHook(std::move(metrics));
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Hook> timeline,
                      TimelineHook::Create(job.run_folder(), job.request().start_ms));
  trainer.AddHook(std::move(timeline));
  return absl::OkStatus();
}

// Adds the goodput of all attempts to the summary, and prints it if there were several.
void ReportGoodput(const Job& job, Summary& summary) {
  if (!job.runtime().communicator.is_leader() || !summary.error.ok()) return;
  const absl::StatusOr<MappedFile> timeline = MappedFile::Open(job.run_folder() / kTimelineFile);
  if (!timeline.ok()) return;
  const Goodput goodput = ComputeGoodput(timeline->contents(), summary.steps);
  summary.details["goodput"] = goodput.ToJson();
  if (goodput.attempts > 1) job.runtime().journal.Say(goodput.Describe());
}

}  // namespace

absl::StatusOr<ExitCode> TrainCommand(Job& job) {
  const Runtime& runtime = job.runtime();
  const Request& request = job.request();
  const RunConfig& config = runtime.config;
  TM_ASSIGN_OR_RETURN(std::optional<Checkpoint> checkpoint, FindCheckpoint(job));
  if (!checkpoint) TM_RETURN_IF_ERROR(job.LoadInitialWeights());

  std::optional<TrainingStep> step;
  std::optional<int64_t> start_ms;
  if (!checkpoint && OpensDataOnClock(request)) {
    TM_ASSIGN_OR_RETURN(start_ms, StartClockEarly(job, step.emplace(runtime, job.workload())));
  }
  TM_ASSIGN_OR_RETURN(const OpenedData data, job.OpenData(Splits::kBoth));
  TM_ASSIGN_OR_RETURN(const Schedule schedule,
                      Schedule::Create(config.schedule(),
                                       TrainingOrder(runtime, *data.training).steps_per_epoch()));
  runtime.journal.Say(
      absl::StrFormat("%d training and %d validation samples  batch %d  steps %d  target %s",
                      data.training->size(), data.validation->size(), config.global_batch_size(),
                      schedule.total_steps(), Describe(config.target())));
  if (!step) step.emplace(runtime, job.workload());
  step->ExpectBatchesOf(*data.training);
  Trainer trainer(runtime, job.workload(), job.weights(), data, schedule, *step,
                  {ConfigTextForWeights(request.config), request.arguments.max_steps,
                   request.definition.reporting.best, job.sharding().ToText()});
  if (checkpoint) TM_RETURN_IF_ERROR(trainer.Resume(*std::exchange(checkpoint, {})));
  if (!start_ms) TM_RETURN_IF_ERROR(WarmUp(job, *step, data.validation->size()));

  // The run folder is claimed this late so that bad input leaves no half-made run behind.
  if (job.run_folder().empty()) TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(trainer.PrepareToSave({job.run_folder(), request.arguments.deadline}));
  TM_ASSIGN_OR_RETURN(std::unique_ptr<Mirroring> mirroring,
                      Mirroring::Start(request, runtime, job.run_folder()));
  TM_RETURN_IF_ERROR(job.BeginAttempt());
  TM_RETURN_IF_ERROR(AddHooks(job, data, schedule, start_ms.value_or(NowMilliseconds()), trainer));

  TM_ASSIGN_OR_RETURN(const std::unique_ptr<CardLog> card_log,
                      CardLog::Start(runtime, job.run_folder()));
  const absl::Status status = CatchExceptions([&] { return trainer.Run(start_ms); });
  if (status.ok()) runtime.journal.Say(DescribeRunEnding(trainer, job));
  const Progress& progress = trainer.progress();
  const Json hyperparameters = HyperparameterValues(request, schedule, runtime.samples_per_pass());
  Summary summary =
      Summarize(job, trainer, status,
                IneligibilityReasons(request, data, hyperparameters,
                                     {progress.first_step, progress.step, progress.target_met}));
  std::ranges::move(
      BrokenClockRules(request, progress.start_ms, data.samples_were_read && !start_ms),
      std::back_inserter(summary.ineligible_because));
  if (status.ok()) summary.details.update(card_log->Finish());
  summary.details.update({{"graph_replays", step->replays()},
                          {"data_sha256", data.Digest()},
                          {"content_sha256", data.content_digest},
                          {"recipe_keys", request.config.Keys(Key::RECIPE)}});
  if (const Json speed = summary.details.value("train_samples_per_second", Json());
      speed.is_number() && TokensPerSample(request, data) > 0 && !summary.interrupted) {
    summary.details.update(ReportUtilisation(request, runtime, data, speed));
  }
  ReportGoodput(job, summary);
  return FinishRun(job, summary, [&] { mirroring.reset(); });
}

}  // namespace trainmark
