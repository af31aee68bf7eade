// The rendezvous: how the ranks of a job find each other through a c10d store, before any
// collective.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_RENDEZVOUS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_RENDEZVOUS_H_

#include <chrono>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/machine.h"
#include "common/distributed/launch/launch.h"
#include "common/logging/journal.h"
#include "common/samplers/shard.h"
#include "torch/csrc/distributed/c10d/Store.hpp"

namespace trainmark {

inline constexpr char kOwnLauncher[] = "trainmark";

// What a rank knows about the job once all ranks have arrived. The default values describe a job
// with a single rank.
struct Rendezvous {
  std::string launcher = kOwnLauncher;
  Shard shard;
  Shard local;  // This rank's place among the ranks on its host.
  // How many ranks, including this one, share this rank's set of CPU cores.
  int ranks_on_cores = 1;
  std::vector<std::string> hosts = {HostName()};  // Indexed by rank.
  std::string address = "127.0.0.1";  // The address at which the other ranks reach this one.
  bool loopback = true;
  // Whether rank 0 serves the store, which is then lost when rank 0 exits.
  bool leader_serves = false;
  c10::intrusive_ptr<c10d::Store> store;

  // Returns a name for messages, such as "rank 3 on gpu02".
  std::string Name(int rank) const;
};

// Waits for the other ranks. After `timeout`, returns an error that names the absent ones. A stop
// signal also ends the wait. If the wait lasts more than a few seconds, a line in `journal` says
// so.
absl::StatusOr<Rendezvous> JoinRendezvous(const Rank& rank, std::chrono::milliseconds timeout,
                                          Journal* journal = nullptr);

// A TCP store through which child processes of the ranks can hold a rendezvous of their own. One
// rank calls ServeStore with its own `address`, and the server runs for as long as `store` lives.
struct ServedStore {
  c10::intrusive_ptr<c10d::Store> store;
  int port;
};
absl::StatusOr<ServedStore> ServeStore(const std::string& address);

// Connects to a ServedStore. Throws if nothing answers within `timeout`.
c10::intrusive_ptr<c10d::Store> JoinStore(const std::string& address, int port,
                                          std::chrono::milliseconds timeout);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_RENDEZVOUS_H_
