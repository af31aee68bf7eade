#include "common/logging/progress_line.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/machine.h"

namespace trainmark {
namespace {

double EpochsDone(const ProgressLine& line) { return 1.0 * line.step / line.steps_per_epoch; }

// Includes the time for evaluation and checkpointing. Returns nullopt until a step has been timed.
std::optional<double> StepsPerSecond(const ProgressLine& line) {
  if (line.step <= line.first_step || line.seconds <= 0) return std::nullopt;
  return (line.step - line.first_step) / line.seconds;
}

std::string Eta(const ProgressLine& line) {
  return FormatDuration((line.last_step - line.step) / *StepsPerSecond(line));
}

std::string Milliseconds(double seconds) {
  return absl::StrFormat("%.*f", seconds < 0.001 ? 2 : seconds < 0.1 ? 1 : 0, 1000 * seconds);
}

}  // namespace

std::string Format(const ProgressLine& line) {
  std::string text =
      absl::StrFormat("step %d/%d  epoch %.2f  %s  lr %.3g", line.step, line.last_step,
                      EpochsDone(line), Format(line.losses), line.learning_rate);
  if (const std::optional<double> overall = StepsPerSecond(line)) {
    const double speed =
        line.pace ? line.pace->samples_per_second : *overall * line.global_batch_size;
    absl::StrAppendFormat(&text, "  %.1f samples/s", speed);
    if (line.tokens_per_sample > 0) {
      absl::StrAppendFormat(&text, "  %.0f tokens/s", speed * line.tokens_per_sample);
    }
    absl::StrAppend(&text, "  ETA ", Eta(line));
  }
  if (line.pace) {
    absl::StrAppendFormat(&text, "  %d%%  %s  peak %.2f GiB", 100 * line.step / line.last_step,
                          FormatTimes(line.pace->times), line.pace->peak_bytes / kGiB);
  }
  return text;
}

std::string FormatBar(const ProgressLine& line, int columns) {
  std::vector<std::string> fields = {absl::StrFormat("%d/%d", line.step, line.last_step)};
  for (const auto& [name, loss] : TotalLoss(line.losses))
    fields.push_back(absl::StrFormat("%s %.3g", name, loss));
  if (StepsPerSecond(line)) fields.push_back("ETA " + Eta(line));
  fields.push_back(absl::StrFormat("epoch %.1f", EpochsDone(line)));
  if (const std::optional<Pace>& pace = line.pace) {
    const double speed = pace->samples_per_second;
    fields.push_back(line.tokens_per_sample > 0
                         ? absl::StrFormat("%.0f tokens/s", speed * line.tokens_per_sample)
                         : absl::StrFormat("%.*f/s", speed < 100, speed));
    fields.push_back(Milliseconds(pace->times.at(kStepTime)) + "ms");
    fields.push_back("data " + Milliseconds(pace->times.at(kDataWait)) + "ms");
    fields.push_back(absl::StrFormat("%.1fGiB", pace->peak_bytes / kGiB));
  }

  return FormatBar(1.0 * line.step / line.last_step, fields, columns);
}

std::string FormatBar(double share_done, const std::vector<std::string>& fields, int columns) {
  constexpr int kMinBarWidth = 4;
  constexpr int kMaxBarWidth = 30;
  std::string rest = absl::StrFormat("] %d%%", static_cast<int>(100 * share_done));
  // Leave room for the opening bracket, and for the ^C that a terminal echoes.
  const auto room = [&] { return columns - 3 - std::ssize(rest); };
  for (const std::string& field : fields) {
    if (room() - 1 - std::ssize(field) < kMinBarWidth) break;
    absl::StrAppend(&rest, " ", field);
  }
  if (room() < kMinBarWidth) return "";
  const int width = std::min<int>(room(), kMaxBarWidth);
  const int filled = width * share_done;
  return absl::StrCat("[", std::string(filled, '#'), std::string(width - filled, '.'), rest);
}

Metrics TotalLoss(const Metrics& losses) {
  if (losses.contains("total_loss")) return {{"loss", losses.at("total_loss")}};
  return losses.size() == 1 ? Metrics{{"loss", losses.begin()->second}} : losses;
}

std::string DropFieldsToFit(std::string_view line, int columns) {
  if (columns == 0 || std::ssize(line) < columns) return std::string(line);
  return std::string(line.substr(0, std::min(line.rfind("  ", columns - 1), line.size())));
}

std::string WrapFieldsToFit(std::string_view line, int columns) {
  const std::string first = DropFieldsToFit(line, columns);
  if (first.empty() || first.size() == line.size()) return std::string(line);
  return absl::StrCat(first, "\n", WrapFieldsToFit(line.substr(first.size()), columns));
}

std::string FormatTimes(const Metrics& times) {
  std::string text = absl::StrFormat("%s ms/step  data %s ms", Milliseconds(times.at(kStepTime)),
                                     Milliseconds(times.at(kDataWait)));
  if (times.contains(kComputeTime)) {
    absl::StrAppendFormat(&text, "  compute %s ms  collectives %s ms",
                          Milliseconds(times.at(kComputeTime)),
                          Milliseconds(times.at(kCollectiveWait)));
  }
  return text;
}

std::string Format(Metrics metrics, const std::set<std::string>& names) {
  std::erase_if(
      metrics, [&](const auto& metric) { return !names.empty() && !names.contains(metric.first); });
  return Format(metrics);
}

std::string Format(const Metrics& metrics) {
  return absl::StrJoin(metrics, "  ", [](std::string* out, const auto& metric) {
    absl::StrAppendFormat(out, "%s %.5g", metric.first, metric.second);
  });
}

std::string FormatBytes(double bytes) {
  if (bytes < 1024) return absl::StrFormat("%.0f B", bytes);
  const int power = std::min(static_cast<int>(std::log2(bytes)) / 10, 4);
  return absl::StrFormat("%.1f %ciB", std::ldexp(bytes, -10 * power), " KMGT"[power]);
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace trainmark
