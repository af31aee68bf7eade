#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/logging/progress_line.h"
#include "common/train/commands/commands.h"
#include "common/train/loop/evaluate.h"

namespace trainmark {

absl::StatusOr<ExitCode> EvalCommand(Job& job) {
  TM_RETURN_IF_ERROR(job.LoadInitialWeights());
  TM_ASSIGN_OR_RETURN(const OpenedData data, job.OpenData(Splits::kValidation));
  TM_RETURN_IF_ERROR(job.ClaimRunFolder());
  TM_RETURN_IF_ERROR(job.BeginAttempt());

  const int64_t start_ms = NowMilliseconds();
  const absl::StatusOr<Evaluation> evaluation =
      CatchExceptions([&] { return Evaluate(job.runtime(), job.workload(), *data.validation); });
  Summary summary = {.error = evaluation.status(),
                     .seconds = (NowMilliseconds() - start_ms) / 1000.0,
                     .ineligible_because = {"it is an evaluation, not a training run"}};
  if (evaluation.ok()) {
    summary.samples = summary.timed_samples = summary.eval_samples = evaluation->samples;
    summary.metrics = evaluation->metrics;
    job.runtime().journal.Say(
        absl::StrFormat("%s  (%d samples)", Format(evaluation->metrics), evaluation->samples));
  }
  return FinishRun(job, summary);
}

}  // namespace trainmark
