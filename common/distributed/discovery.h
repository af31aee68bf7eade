// Finds out whether a launcher such as torchrun, mpirun or srun started this process as one rank of
// several.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_DISCOVERY_H_
#define TRAINMARK_COMMON_DISTRIBUTED_DISCOVERY_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/machine.h"
#include "common/samplers/shard.h"

namespace trainmark {

// Where a launcher has put this rank, and where it finds the others.
struct Placement {
  std::string launcher;
  Shard shard;
  std::optional<int> local_rank;
  // Of the store, through which the ranks meet. Rank 0 serves it, unless the launcher does.
  std::string address;
  int port = 0;
  bool launcher_serves = false;
  bool loopback = false;  // Whether the store is for this machine alone.
  std::string job;        // Tells jobs apart that share a port by chance.
};

// Nothing if there is no launcher, or if it started one rank. Where launchers are nested, the
// innermost counts: torchrun, then those of MPI, then srun. A missing or malformed variable is
// named, and so is one of a launcher that is not understood.
absl::StatusOr<std::optional<Placement>> DiscoverPlacement(const Variables& variables);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_DISCOVERY_H_
