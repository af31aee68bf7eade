// Decides what kernels=auto means on GPUs: the fast paths that have passed on every card of the
// job. docs/gpu.md describes it for users.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/distributed/communicator.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/train/job.h"

namespace trainmark::qualify {

// Collective. `config` is the request's, and gets the set as fast_paths.qualified. Returns the
// summary's `qualification`, which is null where there is nothing to qualify.
//
// Child processes do the work, so call this before the rank sets up a context on its card.
// `communicator` must not use the card yet.
absl::StatusOr<Json> QualifyFastPaths(const Request& request, torch::Device device,
                                      Communicator& communicator, Journal& journal, Config& config);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_
