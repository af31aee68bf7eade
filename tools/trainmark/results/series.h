// Finds the runs in a folder.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

// Within a campaign's folder.
inline constexpr std::string_view kCampaignFile = "campaign.json";
inline constexpr std::string_view kSetAsideFolder = "set-aside";

// The runs of one benchmark that lie side by side. There is at least one.
struct Series {
  Path folder;
  std::string benchmark;
  std::vector<Run> runs;  // In the order of their starts.
};

// `path` is a log, a run folder, or a folder with those at any depth, such as a campaign or a
// submission. Each file that is no log is named in `notes`, and to find no run is bad input.
absl::StatusOr<std::vector<Series>> FindSeries(const Path& path, std::ostream& notes);

// The same, for a path that must hold exactly one.
absl::StatusOr<Series> FindOneSeries(const Path& path, std::ostream& notes);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_SERIES_H_
