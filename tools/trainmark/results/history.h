// Reads the time series in a run's metrics.jsonl.

#ifndef TRAINMARK_TOOLS_TRAINMARK_RESULTS_HISTORY_H_
#define TRAINMARK_TOOLS_TRAINMARK_RESULTS_HISTORY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/trainmark/results/run.h"

namespace trainmark::cli {

struct Reading {
  int64_t step;
  // Time on the run's clock. For a resumed run, it continues from the time of the checkpoint.
  double seconds;
  double value;
};

// The readings of each name, such as "train.step_time" or "eval.top1". Values that are not finite
// are left out.
using History = std::map<std::string, std::vector<Reading>>;

// If the run has no metrics.jsonl, the history has only the MLPerf log's eval_accuracy: as
// "eval.accuracy", or as "eval.<part>" for each part of an object.
absl::StatusOr<History> ReadHistory(const Run& run);

// Returns the values of `name`, or an empty vector if the history has none.
std::vector<double> ValuesOf(const History& history, const std::string& name);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_HISTORY_H_
