// The HTML page of `trainmark report`.

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_

#include <string>

#include "absl/status/statusor.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

// Returns the whole file: the score, charts of the metrics and of speed, and tables of the runs,
// the configuration and the system.
absl::StatusOr<std::string> TrainingReport(const Series& series, const Score& score);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_
