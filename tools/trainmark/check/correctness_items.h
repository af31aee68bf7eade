// The items that `trainmark check` runs by default.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_CORRECTNESS_ITEMS_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_CORRECTNESS_ITEMS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tools/trainmark/check/item.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// Returns items for `trainmark accept`, for several runs of each workload's `tiny` preset, and for
// each test of //tools/probes:gpu_tests. If `gpus` is 0, they run the GPU code paths on the CPU.
absl::StatusOr<std::vector<Item>> CorrectnessItems(const Installation& installation, int gpus);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_CORRECTNESS_ITEMS_H_
