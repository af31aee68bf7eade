// The measurements that `probe` takes on one rank. Every rank takes the same steps on the same
// batch, so any difference between ranks comes from their hardware.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/stragglers.h"
#include "common/train/probe/drill.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Returns a digest of the losses and gradients of the first few steps. `runtime` must be
// deterministic and have one rank. One step would not do, since a zero-initialized layer gives the
// layers before it zero gradients in the first step.
absl::StatusOr<std::string> ChecksumOfFirstSteps(const Runtime& runtime, Workload& workload,
                                                 const Drill& drill);

// Collective over `all`, whose ranks start each round of steps together. Returns this rank's mean
// step times in each round. `runtime` has either the same ranks as `all`, or only this rank.
// Without a `count` of rounds, extra rounds are taken if the times are noisy.
absl::StatusOr<Rounds> TimeRounds(const Runtime& runtime, Workload& workload, Communicator& all,
                                  Drill& drill, std::optional<size_t> count = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_
