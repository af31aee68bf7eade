// The cost of one training step on a GPU, worked out on any machine.

#ifndef TRAINMARK_COMMON_TRAIN_STEP_COST_H_
#define TRAINMARK_COMMON_TRAIN_STEP_COST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/device/cost.h"
#include "common/train/workload.h"

namespace trainmark {

struct StepCost {
  CostTable table;
  std::vector<std::string> fast_paths;
  std::string precision;
  bool extrapolated = false;
};

// For rank 0 of `ranks`. It takes the GPU's form of the step on the stand-in device, with every
// fast path that the configuration does not turn off. The cost is linear in the batch, in the
// number of its parts and in the depth, so where those are large it measures two small values of
// each and extrapolates.
absl::StatusOr<StepCost> MeasureStepCost(const WorkloadDefinition& workload, const Config& config,
                                         int ranks);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_STEP_COST_H_
