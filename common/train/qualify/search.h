// Finds the fast paths that work, by trials of which any may crash or hang.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

// How one process fared that took steps with some paths.
struct TrialResult {
  // Paths that it found at fault and went on without.
  std::vector<Rejection> rejected;
  // The paths that it reached and has nothing against. Empty if it failed.
  Names passed;
  // What ended it early. The path is empty if no single one was running, as when a whole step
  // differs from the references'.
  std::optional<Rejection> failure;
  bool out_of_memory = false;
};

using RunTrial =
    absl::FunctionRef<absl::StatusOr<TrialResult>(const Names& paths, int64_t samples)>;

// If all is well, this takes one trial. A failure that names its path costs one more, and any other
// is narrowed down by halving. The batch of `samples` is halved until it fits. Where two paths fail
// only together, the one that comes later in `candidates` is rejected.
absl::StatusOr<Verdict> Search(const Names& candidates, int64_t samples, RunTrial run_trial);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_SEARCH_H_
