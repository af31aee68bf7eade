// Qualification decides which fast paths kernels=auto uses on GPUs: the paths that have passed a
// trial on every card of the job. A trial runs training steps in a child process and compares each
// fast path with its reference. Its verdict is cached. docs/gpu.md describes this for users.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_

#include "absl/status/statusor.h"
#include "common/config/config.h"
#include "common/distributed/collectives/communicator.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/train/run/request.h"

namespace trainmark::qualify {

// Collective. `config` is a copy of the request's configuration, and receives the qualified paths
// as fast_paths.qualified. Returns the summary's `qualification` field, which is null if there is
// nothing to qualify.
//
// Child processes do the work, so call this before the rank creates a CUDA context on its card.
// `communicator` must not use the card yet.
absl::StatusOr<Json> QualifyFastPaths(const Request& request, torch::Device device,
                                      Communicator& communicator, Journal& journal, Config& config);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_QUALIFY_H_
