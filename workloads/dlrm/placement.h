#ifndef TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_
#define TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_

#include "absl/status/statusor.h"
#include "common/train/workload.h"
#include "workloads/dlrm/plan.h"

namespace trainmark::dlrm {

// Collective. Plans where the tables go, says what that takes of each device, and refuses a plan
// that any device or host is too small for.
absl::StatusOr<Plan> PlaceTables(const WorkloadContext& context);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_PLACEMENT_H_
