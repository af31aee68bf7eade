#include "common/logging/progress_line.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace trainmark {

std::string Format(const ProgressLine& line) {
  std::string text =
      absl::StrFormat("step %d/%d  epoch %.2f  %s  lr %.3g", line.step, line.last_step,
                      static_cast<double>(line.step) / line.steps_per_epoch, Format(line.losses),
                      line.learning_rate);
  const int64_t steps_timed = line.step - line.first_step;
  if (steps_timed > 0 && line.seconds > 0) {
    const double steps_per_second = steps_timed / line.seconds;
    absl::StrAppendFormat(&text, "  %.1f samples/s  ETA %s",
                          steps_per_second * line.global_batch_size,
                          FormatDuration((line.last_step - line.step) / steps_per_second));
  }
  return text;
}

std::string Format(const Metrics& metrics) {
  return absl::StrJoin(metrics, "  ", [](std::string* out, const auto& metric) {
    absl::StrAppendFormat(out, "%s %.5g", metric.first, metric.second);
  });
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace trainmark
