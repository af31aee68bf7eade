// Runs the items of `trainmark check` in parallel, within a time limit.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_

#include <chrono>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/check/item.h"

namespace trainmark::cli {

struct RunOptions {
  Path folder;  // Each item gets a subfolder, which holds its log.
  int jobs = 1;
  // The limit for all items together. One item may take at most half of it, so that a hang leaves
  // time for the others.
  std::chrono::duration<double> time_limit;
  // Called when item `changed` starts and when it ends. No result changes during the call.
  std::function<absl::Status(size_t changed)> on_change;
};

// Runs the items that are not marked as skipped in `results`, in order, and fills in their results.
// A failed item is not an error.
absl::Status RunItems(std::span<const Item> items, const RunOptions& options,
                      std::span<Result> results);

std::string_view NameOf(Verdict verdict);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_
