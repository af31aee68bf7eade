#ifndef TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_
#define TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_

#include "absl/status/statusor.h"
#include "common/train/workload.h"
#include "workloads/dlrm/plan.h"

namespace trainmark::dlrm {

// Collective. Plans where the tables go, says what that takes of each device, and refuses a plan
// that any device or host is too small for.
absl::StatusOr<Plan> PlaceTables(const WorkloadContext& context);

// For `bench --cost`. It divides the rows of all sharded tables by one factor, so that the plan
// keeps its form, and with it the cost of a step.
Miniature ShrinkTables(const Config& config, int ranks);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_
