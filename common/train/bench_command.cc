#include <chrono>
#include <memory>

#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/parallel.h"
#include "common/base/status_macros.h"
#include "common/data/loader.h"
#include "common/lr/schedule.h"
#include "common/train/commands.h"
#include "common/train/device.h"
#include "common/train/loss_window.h"
#include "common/train/training_step.h"

namespace trainmark {
namespace {

// Calls `take(first, end)` for the warm-up and then for the timed steps, with all ranks in step.
absl::Status Measure(Job& job, absl::FunctionRef<absl::Status(int64_t, int64_t)> take,
                     Summary& summary) {
  const auto settle = [&] {
    Synchronize(job.device());
    job.communicator().Barrier();
    return std::chrono::steady_clock::now();
  };
  const int64_t warmup = job.config().bench().warmup_steps();
  const int64_t steps = job.request().arguments.max_steps.value_or(job.config().bench().steps());
  TM_RETURN_IF_ERROR(take(0, warmup));
  const int64_t faults = ProcessResourceUsage().page_faults;
  const auto start = settle();
  TM_RETURN_IF_ERROR(take(warmup, warmup + steps));
  summary.seconds = std::chrono::duration<double>(settle() - start).count();
  summary.details["page_faults_per_step"] =
      1.0 * (ProcessResourceUsage().page_faults - faults) / steps;
  summary.steps = steps;
  summary.samples = summary.timed_samples = steps * job.config().global_batch_size();
  return absl::OkStatus();
}

// Each range has a loader of its own, so that none of its batches was read before the clock
// started.
absl::Status TimeInput(Job& job, const Dataset& data, Summary& summary) {
  const auto take = [&](int64_t first, int64_t end) {
    for (Loader loader = job.LoadTraining(data, first, end); !loader.done();) {
      TM_RETURN_IF_ERROR(loader.Next().status());
    }
    return absl::OkStatus();
  };
  return Measure(job, take, summary);
}

absl::Status TimeTraining(Job& job, const Dataset& data, TrainingStep& step, Summary& summary) {
  const int64_t steps_per_epoch = DivideRoundingUp(data.size(), job.config().global_batch_size());
  TM_ASSIGN_OR_RETURN(const Schedule schedule,
                      Schedule::Create(job.config().schedule(), steps_per_epoch));
  // Generated input is one batch that stays on the device.
  const bool generated = job.config().run().data().empty();
  Loader loader = job.LoadTraining(data, 0, generated ? 1 : INT64_MAX / 2);
  Batch batch;
  const auto take = [&](int64_t first, int64_t end) -> absl::Status {
    if (first == end) return absl::OkStatus();
    LossWindow losses;
    for (int64_t i = first; i < end; ++i) {
      if (!loader.done()) {
        TM_ASSIGN_OR_RETURN(batch, loader.Next());
        batch = batch.To(job.device());
      }
      losses.Add(step.Run(batch, i, schedule.RateAt(i)));
    }
    TM_ASSIGN_OR_RETURN(summary.details["losses"], losses.Drain(end, job.communicator()));
    return absl::OkStatus();
  };
  return Measure(job, take, summary);
}

}  // namespace

absl::StatusOr<ExitCode> BenchCommand(Job& job) {
  TM_RETURN_IF_ERROR(job.LoadInitialWeights());
  Data data = {.training = job.workload().GenerateData()};
  if (!job.config().run().data().empty()) {
    TM_ASSIGN_OR_RETURN(data, job.workload().OpenData(Splits::kTraining));
  }
  std::optional<TrainingStep> step;
  if (!job.config().bench().input_only()) TM_RETURN_IF_ERROR(step.emplace(job).WarmUp());
  TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(job.BeginAttempt());

  Summary summary = {.unscored_because = {"it is a timing, not a training run"}};
  summary.error = CatchExceptions([&] {
    return step ? TimeTraining(job, *data.training, *step, summary)
                : TimeInput(job, *data.training, summary);
  });
  if (summary.error.ok()) {
    job.journal().Say(absl::StrFormat("%d steps of %d samples  %.2f samples/s  %.1f ms a step",
                                      summary.steps, job.config().global_batch_size(),
                                      summary.samples / summary.seconds,
                                      1000 * summary.seconds / summary.steps));
  }
  return Conclude(job, summary);
}

}  // namespace trainmark
