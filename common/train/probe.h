// What `probe` measures on one rank. Every rank takes the same steps on the same batch, so any
// difference between them is their hardware's.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "common/logging/stragglers.h"
#include "common/train/drill.h"
#include "common/train/job.h"

namespace trainmark {

// A digest of the losses and gradients of the first steps of a deterministic job with one rank.
// There are several steps, since layers that start at zero hide those before them from the first.
absl::StatusOr<std::string> ChecksumOfFirstSteps(Job& job, const Drill& drill);

// Collective over `all`, which start each round together. The job has those ranks, or one. Without
// a `count`, there are more rounds where the times are noisy.
absl::StatusOr<Rounds> TimeRounds(Job& job, Communicator& all, Drill& drill,
                                  std::optional<size_t> count = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_H_
