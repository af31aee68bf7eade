// Finds out whether a launcher such as torchrun, mpirun or srun started this process as one rank of
// several.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_DISCOVERY_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_DISCOVERY_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/machine.h"
#include "common/samplers/shard.h"

namespace trainmark {

// The rank that a launcher has given this process, and where the process finds the other ranks.
struct Placement {
  std::string launcher;
  Shard shard;
  std::optional<int> local_rank;
  // The address and port of the c10d store, through which the ranks find each other. Rank 0 serves
  // the store unless `launcher_serves` is set.
  std::string address;
  int port = 0;
  bool launcher_serves = false;
  bool loopback = false;  // Whether only this machine can reach the store.
  std::string job;        // Tells apart jobs that happen to share a port.
};

// Reads the placement from environment variables. Returns nullopt if there is no launcher, or if it
// started only one rank. Where launchers are nested the innermost counts: torchrun first, then the
// MPI launchers, then srun. The error names any variable that is missing or malformed, or that
// belongs to an unsupported launcher.
absl::StatusOr<std::optional<Placement>> DiscoverPlacement(const Variables& variables);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_DISCOVERY_H_
