#include "common/formats/benchmark.h"
#include "common/testing/fuzzing.h"
#include "tools/trainmark/results/log.h"
#include "tools/trainmark/results/rules.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const cli::Log log = cli::Log::Parse(input);
  const Json values = log.Values();
  ABSL_CHECK_EQ(Json::parse(ToText(values)).size(), values.size());
  Benchmark benchmark = {.target = {{"BBOX", 0.5}}};
  for (const Limit::Test test : {Limit::kEquals, Limit::kMultipleOf, Limit::kMultipleOrFractionOf,
                                 Limit::kPowerOfTwoTimes}) {
    benchmark.limits.push_back({"opt_base_learning_rate", test, 0.02});
  }
  benchmark.limits.push_back(
      {"opt_learning_rate_decay_steps", Limit::kSamplesAreMultipleOf, Json::array({3, 4})});
  LimitViolations(benchmark, values);
  cli::HasWrongSampleCounts(benchmark, log);
  cli::ReachesTarget(benchmark, log);
  benchmark.target = 0.5;
  cli::ReachesTarget(benchmark, log);
}

}  // namespace trainmark
