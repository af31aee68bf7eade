#ifndef TRAINMARK_TOOLS_TRAINMARK_CORRECTNESS_ITEMS_H_
#define TRAINMARK_TOOLS_TRAINMARK_CORRECTNESS_ITEMS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "tools/trainmark/check_item.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// Each test of //tools/probes:gpu_tests, and some runs of each workload's `tiny`. With no `gpus`
// they take the GPU's paths on the CPU.
absl::StatusOr<std::vector<Item>> CorrectnessItems(const Installation& installation, int gpus);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CORRECTNESS_ITEMS_H_
