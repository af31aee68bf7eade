#include "common/train/hooks/console_hook.h"

#include <string>

#include "absl/strings/str_format.h"
#include "common/base/parallel.h"
#include "common/logging/progress_line.h"
#include "common/logging/terminal.h"

namespace trainmark {
namespace {

constexpr int64_t kRedrawMs = 100;

ProgressLine LineOf(const Progress& progress, double tokens_per_sample) {
  return {.first_step = progress.first_step,
          .step = progress.step,
          .last_step = progress.last_step,
          .steps_per_epoch = progress.steps_per_epoch,
          .global_batch_size = progress.global_batch_size,
          .seconds = progress.seconds(),
          .learning_rate = progress.learning_rate,
          .losses = progress.losses,
          .pace = progress.pace,
          .tokens_per_sample = tokens_per_sample};
}

std::string SummarizeEpoch(const Progress& progress, const Metrics& losses) {
  const EpochSummary& epoch = progress.epoch;
  const Metrics times = GlobalMeans(epoch.times);
  const Meter& step_time = epoch.times.at(kStepTime);
  return absl::StrFormat(
      "epoch %d  %d steps in %s  %s  %.1f samples/s  %s  last steps: median %.1f ms, most %.1f ms",
      DivideRoundingUp(progress.step, progress.steps_per_epoch), epoch.steps,
      FormatDuration(epoch.steps * times.at(kStepTime)), Format(losses),
      progress.global_batch_size / times.at(kStepTime), FormatTimes(times),
      1000 * *step_time.Median(), 1000 * *step_time.Max());
}

std::string SummarizeEvaluation(const Evaluation& evaluation,
                                const std::set<std::string>& headline) {
  return absl::StrFormat("eval at step %d  %s  (%d samples)  %.1f samples/s", evaluation.step,
                         Format(evaluation.metrics, headline), evaluation.samples,
                         evaluation.samples / evaluation.inference_seconds);
}

}  // namespace

absl::Status ConsoleHook::On(Event event, const Progress& progress) {
  // A terminal gets lines that fit it, and the log file gets them whole.
  const auto say = [&](const std::string& line, const auto& fit) {
    if (!journal_.has_terminal()) return journal_.SayWithTime(line);
    journal_.SayAs(line, fit(TerminalColumns(STDOUT_FILENO)));
  };
  if (event == Event::kLosses && journal_.has_terminal()) {
    journal_.Record(Format(LineOf(progress, tokens_per_sample_)));
  } else if (event == Event::kLosses) {
    journal_.SayWithTime(Format(LineOf(progress, tokens_per_sample_)));
  } else if (event == Event::kEpochEnd) {
    const Metrics losses = GlobalMeans(progress.epoch.losses);
    say(SummarizeEpoch(progress, losses), [&](int columns) {
      return DropFieldsToFit(SummarizeEpoch(progress, TotalLoss(losses)), columns);
    });
  } else if (event == Event::kEvaluationEnd) {
    const std::string line = SummarizeEvaluation(progress.evaluation, headline_);
    say(line, [&](int columns) { return WrapFieldsToFit(line, columns); });
  } else if (event == Event::kSaved) {
    journal_.Record(absl::StrFormat("saved step %d", progress.saved_step));
  }
  if (journal_.has_terminal()) Redraw(event, progress);
  return journal_.status();
}

void ConsoleHook::Redraw(Event event, const Progress& progress) {
  if (event == Event::kRunEnd || event == Event::kFinalMetrics) return journal_.ShowBar("");
  const bool evaluating = event == Event::kEvaluationStep;
  if ((!evaluating && event != Event::kStepEnd) || progress.now_ms < drawn_ms_ + kRedrawMs) return;
  drawn_ms_ = progress.now_ms;
  const int columns = TerminalColumns(STDOUT_FILENO);
  journal_.ShowBar(evaluating ? FormatBar(progress.evaluated_share, {"evaluating"}, columns)
                              : FormatBar(LineOf(progress, tokens_per_sample_), columns));
}

}  // namespace trainmark
