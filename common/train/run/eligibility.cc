#include "common/train/run/eligibility.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/config/config.h"
#include "common/formats/benchmark.h"
#include "common/train/definition.h"
#include "common/train/run/presets.h"
#include "common/train/run/run.pb.h"
#include "common/train/workload.h"

namespace trainmark {

namespace {

// Whether evaluation.first_epoch breaks the rules. The first evaluation may come after a whole
// number of epochs that is less than the interval, but never later than the interval.
bool SkipsEvaluations(const EvaluationConfig& cadence) {
  const double first = cadence.first_epoch();
  if (!cadence.has_first_epoch()) return false;
  if (first == cadence.every_epochs()) return cadence.round_down();
  return first < 1 || first > cadence.every_epochs() || first != std::floor(first);
}

}  // namespace

std::vector<MllogEvent> Hyperparameters(const Request& request, const Schedule& schedule,
                                        int64_t samples_per_pass) {
  const auto& list = request.definition.mlperf.hyperparameters;
  return list ? list(request.config, schedule, samples_per_pass) : std::vector<MllogEvent>();
}

Json HyperparameterValues(const Request& request, const Schedule& schedule,
                          int64_t samples_per_pass) {
  Json values = {{"global_batch_size", request.config.Get<RunConfig>().global_batch_size()}};
  for (const MllogEvent& event : Hyperparameters(request, schedule, samples_per_pass))
    values[event.key] = event.value;
  return values;
}

std::vector<std::string> IneligibilityReasons(const Request& request, const Data& data,
                                              const Json& hyperparameters, RunOutcome outcome) {
  const std::optional<Benchmark> chosen = BenchmarkOf(request.definition, request.config);
  if (!chosen) return {"MLPerf has no such benchmark"};
  const Benchmark& benchmark = *chosen;
  const auto config = request.config.Get<RunConfig>();
  std::vector<std::string> reasons;
  if (config.run().data().empty()) {
    reasons.emplace_back("the data is generated");
  } else if (benchmark.training_samples == 0) {
    if (data.validation->size() != benchmark.validation_samples) {
      reasons.push_back(
          absl::StrFormat("the data has %d validation samples, and the benchmark's has %d",
                          data.validation->size(), benchmark.validation_samples));
    }
  } else if (data.training->size() != benchmark.training_samples ||
             data.validation->size() != benchmark.validation_samples) {
    reasons.push_back(absl::StrFormat(
        "the data has %d training and %d validation samples, and the benchmark's has %d and %d",
        data.training->size(), data.validation->size(), benchmark.training_samples,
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
  // If the recipe of an open run differs anyway, listing the limits on its tunable hyperparameters
  // would only add noise.
  if (changes.empty() || config.submission().division() == SubmissionConfig::closed) {
    std::ranges::move(LimitViolations(benchmark, hyperparameters), std::back_inserter(reasons));
  }
  if (config.submission().division() != SubmissionConfig::closed) {
    reasons.emplace_back("submission.division is open");
  }
  if (config.run().weights().empty() == benchmark.starts_from_weights) {
    reasons.emplace_back(benchmark.starts_from_weights
                             ? "it did not start from the benchmark's --weights"
                             : "it started from --weights");
  }
  if (outcome.first_step > 0) reasons.emplace_back("it was resumed");
  if (request.arguments.max_steps == outcome.step) reasons.emplace_back("--max_steps stopped it");
  if (request.arguments.profile) reasons.emplace_back("--profile slowed it");
  if (!outcome.target_met) reasons.emplace_back("it did not meet the target");
  std::ranges::copy(data.recipe_deviations, std::back_inserter(reasons));
  return reasons;
}

std::vector<std::string> BrokenClockRules(const Request& request, int64_t run_start_ms,
                                          bool read_samples_before) {
  if (!BenchmarkOf(request.definition, request.config)) return {};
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
  return BenchmarkOf(request.definition, request.config)
             .value_or(Benchmark{})
             .opens_data_on_clock &&
         config.submission().division() == SubmissionConfig::closed &&
         request.arguments.cache_cleared && !config.run().data().empty();
}

}  // namespace trainmark
