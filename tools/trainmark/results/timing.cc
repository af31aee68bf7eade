#include "tools/trainmark/results/timing.h"

#include <utility>

namespace trainmark::cli {
namespace {

// A log gives its progress at each evaluation, in samples or in epochs.
std::optional<double> SamplesInLog(const Log& log) {
  const Json samples_in_epoch = log.Values().value("train_samples", Json());
  std::optional<double> samples;
  for (const LogEvent& event : log.events) {
    if (event.key != "eval_accuracy") continue;
    const Json count = event.metadata.value("samples_count", Json());
    const Json epochs = event.metadata.value("epoch_num", Json());
    if (count.is_number()) {
      samples = count.get<double>();
    } else if (epochs.is_number() && samples_in_epoch.is_number()) {
      samples = epochs.get<double>() * samples_in_epoch.get<double>();
    }
  }
  return samples > 0 ? samples : std::nullopt;
}

// Several ranks may log the same evaluation, so only the first start and the first stop count.
double EvaluationSeconds(const Run& run, double seconds) {
  const auto on_clock = [&](const LogEvent& event) {
    return std::clamp((event.time_ms - run.start_ms) / 1000, 0.0, seconds);
  };
  double total = 0;
  const LogEvent* start = nullptr;
  for (const LogEvent& event : run.log.events) {
    if (event.key == "eval_start" && start == nullptr) start = &event;
    if (event.key == "eval_stop" && start != nullptr)
      total += on_clock(event) - on_clock(*std::exchange(start, nullptr));
  }
  return total;
}

}  // namespace

std::optional<RunTiming> TimingOf(const Run& run) {
  if (!run.seconds) return std::nullopt;
  const double seconds = *run.seconds;
  if (!run.has_folder()) {
    if (!run.failure.empty()) return std::nullopt;
    return RunTiming{seconds, SamplesInLog(run.log), seconds - EvaluationSeconds(run, seconds)};
  }
  const double speed = run.summary.value("train_samples_per_second", 0.0);
  if (run.summary.value("status", "") != "success" ||
      run.summary.value("resumed_from_step", 0) != 0 || speed <= 0) {
    return std::nullopt;
  }
  const double samples = run.summary.at("samples");
  return RunTiming{seconds, samples, samples / speed};
}

}  // namespace trainmark::cli
