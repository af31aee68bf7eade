// Finds the fast paths that work by running trials, any of which may crash or hang.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

// The outcome of one trial: a child process that took steps with some fast paths turned on.
struct TrialResult {
  // The paths that the trial found faulty, and continued without.
  std::vector<Rejection> rejected;
  // The paths that were called and showed no fault. Empty if the trial failed.
  PathNames passed;
  // The failure that ended the trial early. Its path is empty if no single path was running, as
  // when a whole step differs from the reference step.
  std::optional<Rejection> failure;
  bool out_of_memory = false;
};

using RunTrial =
    absl::FunctionRef<absl::StatusOr<TrialResult>(const PathNames& paths, int64_t samples)>;

// Returns the verdict on `candidates`. This takes one trial if every path works. A failure that
// names its path costs one more trial, and any other failure is narrowed down by bisection. The
// batch size `samples` is halved until the batch fits in memory. If two paths fail only in
// combination, the later one in `candidates` is rejected.
absl::StatusOr<Verdict> Search(const PathNames& candidates, int64_t samples, RunTrial run_trial);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_
