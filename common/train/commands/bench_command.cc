#include <algorithm>
#include <chrono>
#include <memory>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/median.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/device/device.h"
#include "common/device/stopwatch.h"
#include "common/device/trace.h"
#include "common/formats/json.h"
#include "common/lr/schedule.h"
#include "common/train/commands/commands.h"
#include "common/train/commands/inference_bench.h"
#include "common/train/commands/utilisation.h"
#include "common/train/hooks/profile_hook.h"
#include "common/train/loop/batches.h"
#include "common/train/loop/loss_window.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/runtime.h"

namespace trainmark {
namespace {

// Takes the steps [first, end), and calls Stopwatch::Lap after each.
using TakeSteps = absl::FunctionRef<absl::Status(int64_t first, int64_t end, Stopwatch&)>;

Json Spread(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return {{"least", least}, {"median", Median(values)}, {"most", most}};
}

int64_t TimedSteps(const Job& job) {
  return job.request().arguments.max_steps.value_or(job.runtime().config.bench().steps());
}

// Warms up, times the steps with all ranks starting together, and for --profile traces a few more.
absl::Status Measure(Job& job, TakeSteps take, Summary& summary) {
  const Runtime& runtime = job.runtime();
  const auto settle = [&] {
    Synchronize(runtime.device);
    runtime.communicator.Barrier();
    return std::chrono::steady_clock::now();
  };
  const int64_t warmup = runtime.config.bench().warmup_steps();
  const int64_t steps = TimedSteps(job);
  Stopwatch untimed(runtime.device);
  TM_RETURN_IF_ERROR(take(0, warmup, untimed));
  const int64_t faults = ProcessResourceUsage().page_faults;
  const auto start = settle();
  Stopwatch timed(runtime.device);
  const int64_t end = warmup + steps;
  TM_RETURN_IF_ERROR(take(warmup, end, timed));
  summary.seconds = std::chrono::duration<double>(settle() - start).count();
  summary.details["page_faults_per_step"] =
      1.0 * (ProcessResourceUsage().page_faults - faults) / steps;
  summary.details["step_seconds"] = Spread(timed.Seconds());
  summary.steps = steps;
  summary.samples = summary.timed_samples = steps * runtime.config.global_batch_size();
  if (!job.request().arguments.profile) return absl::OkStatus();
  Trace trace(runtime.device);
  TM_RETURN_IF_ERROR(take(end, end + runtime.config.profile().steps(), untimed));
  return SaveTrace(trace, runtime, job.run_folder());
}

// Times the loader alone. Each range of steps gets a new loader, so that no batch is prefetched
// before the clock starts.
absl::Status TimeInput(Job& job, const Dataset& data, Summary& summary) {
  const auto take = [&](int64_t first, int64_t end, Stopwatch& stopwatch) {
    for (Loader loader = LoadTraining(job.runtime(), data, first, end); !loader.done();) {
      TM_RETURN_IF_ERROR(NextBatch(job.runtime(), loader).status());
      stopwatch.Lap();
    }
    return absl::OkStatus();
  };
  return Measure(job, take, summary);
}

absl::Status TimeTraining(Job& job, const Dataset& data, TrainingStep& step, Summary& summary) {
  const Runtime& runtime = job.runtime();
  const int64_t steps_per_epoch = TrainingOrder(runtime, data).steps_per_epoch();
  TM_ASSIGN_OR_RETURN(const Schedule schedule,
                      Schedule::Create(runtime.config.schedule(), steps_per_epoch));
  // Generated input is one batch that stays on the device.
  const bool generated = runtime.config.run().data().empty();
  Loader loader = LoadTraining(runtime, data, 0, generated ? 1 : INT64_MAX / 2);
  Batch batch;
  LossWindow losses(runtime.communicator);
  const auto take = [&](int64_t first, int64_t end, Stopwatch& stopwatch) -> absl::Status {
    if (first == end) return absl::OkStatus();
    for (int64_t i = first; i < end; ++i) {
      runtime.communicator.activity().SetStep(i + 1);
      if (!loader.done()) {
        TM_ASSIGN_OR_RETURN(batch, NextBatch(runtime, loader));
        batch = batch.To(runtime.device);
      }
      TM_RETURN_IF_ERROR(losses.Add(step.Run(batch, i, schedule.RateAt(i))));
      stopwatch.Lap();
    }
    Meters unused;
    TM_ASSIGN_OR_RETURN(const Metrics means, losses.Drain(end, unused));
    summary.details["losses"] = ToJson(means);
    return absl::OkStatus();
  };
  return Measure(job, take, summary);
}

}  // namespace

absl::StatusOr<ExitCode> BenchCommand(Job& job) {
  const Runtime& runtime = job.runtime();
  TM_RETURN_IF_ERROR(job.LoadInitialWeights());
  Data data = {.training = job.workload().GenerateData()};
  if (!runtime.config.run().data().empty()) {
    TM_ASSIGN_OR_RETURN(data, job.OpenData(Splits::kTraining));
  }
  std::optional<TrainingStep> step;
  const bool inference = !job.request().arguments.purpose.computes_gradients;
  if (!inference && !runtime.config.bench().input_only()) {
    step.emplace(runtime, job.workload()).ExpectBatchesOf(*data.training);
    TM_RETURN_IF_ERROR(step->WarmUp());
  }
  TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(job.BeginAttempt());

  Summary summary = {.ineligible_because = {"it is a timing, not a training run"}};
  summary.error = CatchExceptions([&]() -> absl::Status {
    if (inference) {
      TM_ASSIGN_OR_RETURN(summary.details["inference"],
                          TimeInference(runtime, job.workload(), *data.training, TimedSteps(job)));
      return absl::OkStatus();
    }
    return step ? TimeTraining(job, *data.training, *step, summary)
                : TimeInput(job, *data.training, summary);
  });
  if (step) summary.details["graph_replays"] = step->replays();
  if (summary.error.ok() && !inference) {
    runtime.journal.Say(absl::StrFormat("%d steps of %d samples  %.2f samples/s  %.1f ms a step",
                                        summary.steps, runtime.config.global_batch_size(),
                                        summary.samples / summary.seconds,
                                        1000 * summary.seconds / summary.steps));
    if (step) {
      summary.details.update(
          ReportUtilisation(job.request(), runtime, data, summary.samples / summary.seconds));
    }
  }
  return FinishRun(job, summary);
}

}  // namespace trainmark
