// Counts what one training step would cost on a GPU (FLOPs, bytes, kernel launches and waits), on
// any machine. `bench --cost` prints the result.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_STEP_COST_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_STEP_COST_H_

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

// Returns the cost for rank 0 of `ranks`. It runs the GPU code path of the step on the stand-in
// device, with every fast path that the configuration does not turn off. The cost is linear in the
// batch size, in accumulation_steps and in the model's depth. Where one of these is large, the cost
// is measured at two small values and extrapolated.
absl::StatusOr<StepCost> MeasureStepCost(const WorkloadDefinition& workload, const Config& config,
                                         int ranks);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_STEP_COST_H_
