// What metrics.jsonl says of a run's course.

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
  double seconds;  // On the clock. A resumed run's go on from its checkpoint.
  double value;
};

// By name, such as "train.step_time" or "eval.top1". Values that are not finite are left out.
using History = std::map<std::string, std::vector<Reading>>;

// Without a metrics.jsonl it has only "eval.accuracy", or its parts, from the log.
absl::StatusOr<History> ReadHistory(const Run& run);

// The values of one name, or none.
std::vector<double> ValuesOf(const History& history, const std::string& name);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_RESULTS_HISTORY_H_
