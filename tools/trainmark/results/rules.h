// What MLPerf Training asks of a benchmark's runs.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/json.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {

// For a benchmark that MLPerf does not have, 5 and 1.
int RunsRequired(std::string_view benchmark);
int RunsDroppedAtEachEnd(std::string_view benchmark);

// One that a workload of Trainmark can be submitted to.
struct OfficialBenchmark {
  std::string name;
  std::string workload;
  std::string preset;
  std::vector<std::string> rulesets;  // Oldest first.
  int64_t training_samples;
  int64_t validation_samples;
  Json target;  // As eval_accuracy has it.
};

// Null for any other.
const OfficialBenchmark* FindOfficial(std::string_view benchmark);

// How `values`, which are those of a log by their keys, break the closed division's limits.
std::vector<std::string> BrokenLimits(std::string_view benchmark, const Json& values);

// Only for Trainmark's own logs, since others count their samples in ways of their own.
bool DataIsNotTheBenchmarks(std::string_view benchmark, const Log& log);

bool ReachesTarget(const OfficialBenchmark& benchmark, const Log& log);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_
