// Finds the training runs under a path, and groups them by folder and benchmark.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_

#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

// Names within a campaign's folder.
inline constexpr std::string_view kCampaignFile = "campaign.json";
inline constexpr std::string_view kSetAsideFolder = "set-aside";

// The runs of one benchmark in one folder. A series has at least one run.
struct Series {
  Path folder;
  std::string benchmark;
  std::vector<Run> runs;                        // In the order of their starts.
  const OfficialBenchmark* official = nullptr;  // Null if no workload has the benchmark.
};

// `path` is a log, a run folder, or a folder that holds them at any depth, such as a campaign or a
// submission. Each skipped file is named in `notes`. Finding no run is bad input. `benchmarks` must
// outlive the result.
absl::StatusOr<std::vector<Series>> FindSeries(const Path& path,
                                               std::span<const OfficialBenchmark> benchmarks,
                                               std::ostream& notes);

// Like FindSeries, but `path` must hold exactly one series.
absl::StatusOr<Series> FindOneSeries(const Path& path,
                                     std::span<const OfficialBenchmark> benchmarks,
                                     std::ostream& notes);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_
