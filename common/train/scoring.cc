#include "common/train/scoring.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/config/config.h"
#include "common/train/presets.h"
#include "common/train/run.pb.h"
#include "common/train/workload.h"

namespace trainmark {

namespace {

// The first evaluation may come sooner than the interval by whole epochs, and never later.
bool SkipsEvaluations(const EvaluationConfig& cadence) {
  const double first = cadence.first_epoch();
  if (!cadence.has_first_epoch()) return false;
  if (first == cadence.every_epochs()) return cadence.round_down();
  return first < 1 || first > cadence.every_epochs() || first != std::floor(first);
}

}  // namespace

std::vector<std::string> ReasonsNotToScore(const Request& request, const Progress& progress) {
  const std::optional<Benchmark> chosen = request.definition.BenchmarkOf(request.config);
  if (!chosen) return {"MLPerf has no such benchmark"};
  const Benchmark& benchmark = *chosen;
  const auto config = request.config.Get<RunConfig>();
  std::vector<std::string> reasons;
  if (config.run().data().empty()) {
    reasons.emplace_back("the data is generated");
  } else if (progress.training_samples != benchmark.training_samples ||
             progress.validation_samples != benchmark.validation_samples) {
    reasons.push_back(absl::StrFormat(
        "the data has %d training and %d validation samples, and the benchmark's has %d and %d",
        progress.training_samples, progress.validation_samples, benchmark.training_samples,
        benchmark.validation_samples));
  }
  std::vector<std::string> changes = request.config.ChangesFrom(
      LoadPreset(request.definition, benchmark.preset).value(), Key::RECIPE);
  for (const std::string& key : benchmark.tunable) {
    std::erase_if(changes,
                  [&](const std::string& change) { return change.starts_with(key + ":"); });
  }
  if (!changes.empty()) {
    reasons.push_back(absl::StrCat("the recipe differs from that of preset ", benchmark.preset,
                                   ": ", absl::StrJoin(changes, "; ")));
  }
  if (SkipsEvaluations(config.evaluation())) {
    reasons.push_back(
        absl::StrFormat("evaluation.first_epoch=%g moves evaluations that the rules fix",
                        config.evaluation().first_epoch()));
  }
  if (benchmark.broken_rules) {
    std::ranges::move(benchmark.broken_rules(request.config), std::back_inserter(reasons));
  }
  if (config.submission().division() != SubmissionConfig::closed) {
    reasons.emplace_back("submission.division is open");
  }
  if (!config.run().weights().empty()) reasons.emplace_back("it started from --weights");
  if (progress.first_step > 0) reasons.emplace_back("it was resumed");
  if (request.arguments.max_steps == progress.step) reasons.emplace_back("--max_steps stopped it");
  if (request.arguments.profile) reasons.emplace_back("--profile slowed it");
  if (!progress.target_met) reasons.emplace_back("it did not meet the target");
  return reasons;
}

std::vector<std::string> BrokenClockRules(const Request& request, int64_t run_start_ms,
                                          bool read_samples_before) {
  if (!request.definition.BenchmarkOf(request.config)) return {};
  constexpr int64_t kMaxInitMinutes = 30;
  std::vector<std::string> reasons;
  if (!request.arguments.cache_cleared) {
    reasons.emplace_back(
        "the page cache was not flushed before it, as --cache_cleared would state");
  }
  if (read_samples_before) {
    reasons.emplace_back("its data was read before run_start; run prepare first");
  }
  if (run_start_ms - request.start_ms >= kMaxInitMinutes * 60'000) {
    reasons.push_back(absl::StrFormat("it took %d minutes or more to initialise", kMaxInitMinutes));
  }
  return reasons;
}

bool OpensDataOnClock(const Request& request) {
  const auto config = request.config.Get<RunConfig>();
  return request.definition.BenchmarkOf(request.config).value_or(Benchmark{}).opens_data_on_clock &&
         config.submission().division() == SubmissionConfig::closed &&
         request.arguments.cache_cleared && !config.run().data().empty();
}

}  // namespace trainmark
