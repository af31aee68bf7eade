// From a command line to a checked configuration.

#ifndef TRAINMARK_COMMON_TRAIN_RESOLVE_H_
#define TRAINMARK_COMMON_TRAIN_RESOLVE_H_

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/train/arguments.h"
#include "common/train/workload.h"

namespace trainmark {

// Starts from --preset. Without one it starts from the run in --out when resuming, else from what
// --weights were trained with (but not for `train`), else from "tiny". Then it applies the
// overrides and records the flags under `run`. A resumed run that would learn differently is
// refused.
absl::StatusOr<Config> ResolveConfig(const WorkloadDefinition& workload,
                                     const Arguments& arguments);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RESOLVE_H_
