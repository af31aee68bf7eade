// Turns a command line into a validated configuration.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_RESOLVE_H_
#define TRAINMARK_COMMON_TRAIN_RUN_RESOLVE_H_

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/train/run/request.h"
#include "common/train/workload.h"

namespace trainmark {

// Builds the configuration in three stages.
//   1. It starts from --preset. Without that flag it starts from the run in --out when resuming,
//      else from the configuration that --weights were trained with (except for `train` and
//      `plan`), else from the workload's preset for those weights, else from "tiny".
//   2. It applies the key=value overrides, records the flags under `run`, and lets the
//      workload adapt a new run to the weights and the data.
//   3. It validates the result, and refuses to resume with changes that would affect learning.
absl::StatusOr<Config> ResolveConfig(const WorkloadDefinition& workload,
                                     const Arguments& arguments);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_RESOLVE_H_
