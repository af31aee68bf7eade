// Chooses the ShardingPlan for a run, from its configuration and its number of ranks.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_PLACEMENT_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_PLACEMENT_H_

#include "absl/status/statusor.h"
#include "common/train/definition.h"
#include "common/train/workload.h"
#include "workloads/dlrm/model/plan.h"

namespace trainmark::dlrm {

// Plans where the tables go, logs the memory that each rank needs, and refuses a plan that does not
// fit on some device or host. This is a collective.
absl::StatusOr<ShardingPlan> PlaceTables(const WorkloadContext& context);

// Scales the model down for `bench --cost`. The row counts of all sharded tables are divided by the
// same factor, which preserves the structure of the plan and so the cost of a step.
ScaledDownModel ShrinkTables(const Config& config, int ranks);

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_PLACEMENT_H_
