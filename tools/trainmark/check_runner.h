#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_

#include <chrono>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "tools/trainmark/check_item.h"

namespace trainmark::cli {

struct RunOptions {
  Path folder;  // Each item gets one of its own below it, with its log.
  int jobs = 1;
  // For all items together. One may take half of it, so that a hang leaves time for the others.
  std::chrono::duration<double> time_limit;
  // Called when item `changed` starts and when it ends. No result changes meanwhile.
  std::function<absl::Status(size_t changed)> on_change;
};

// Runs the items that `results` does not skip, in order, and fills in their results. An item that
// fails is no error.
absl::Status RunItems(std::span<const Item> items, const RunOptions& options,
                      std::span<Result> results);

std::string_view NameOf(Verdict verdict);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_RUNNER_H_
