#include "common/train/scoring.h"

#include <optional>
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/config/config.h"
#include "common/train/presets.h"
#include "common/train/run.pb.h"
#include "common/train/workload.h"

namespace trainmark {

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

}  // namespace trainmark
