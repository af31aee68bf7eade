// MLPerf Training's rules for a benchmark's runs.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_

#include <span>
#include <string_view>

#include "common/formats/benchmark.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/log.h"

namespace trainmark::cli {

// Returns null if no benchmark in `all` has that name.
const OfficialBenchmark* FindOfficial(std::span<const OfficialBenchmark> all,
                                      std::string_view name);

// Returns how many runs a score needs. `official` is null if no workload implements the benchmark.
// The number then comes from a table of MLPerf's other benchmarks, or is 5 for an unknown name.
int RunsRequired(std::string_view name, const Benchmark* official);
// Returns how many of the fastest runs, and how many of the slowest, a score leaves out.
int RunsDroppedAtEachEnd(std::string_view name);

// Returns whether the logged numbers of training or validation samples differ from the benchmark's.
// Always false for logs that Trainmark did not write, since other implementations count samples
// differently.
bool HasWrongSampleCounts(const Benchmark& benchmark, const Log& log);

bool ReachesTarget(const Benchmark& benchmark, const Log& log);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_RULES_H_
