#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_

#include <string>

#include "absl/status/statusor.h"
#include "tools/trainmark/results/score.h"
#include "tools/trainmark/results/series.h"

namespace trainmark::cli {

// The page of `trainmark report`.
absl::StatusOr<std::string> TrainingReport(const Series& series, const Score& score);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_TRAINING_REPORT_H_
