// How the ranks of a job find each other, before any collective.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_RENDEZVOUS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_RENDEZVOUS_H_

#include <chrono>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/machine.h"
#include "common/distributed/launch.h"
#include "common/logging/journal.h"
#include "common/samplers/shard.h"
#include "torch/csrc/distributed/c10d/Store.hpp"

namespace trainmark {

inline constexpr char kOwnLauncher[] = "trainmark";

// What a rank knows once all have arrived. As it is constructed, it is that of a single rank.
struct Meeting {
  std::string launcher = kOwnLauncher;
  Shard shard;
  Shard local;             // Among the ranks of this host.
  int ranks_on_cores = 1;  // How many, this one included, may run on the same cores.
  std::vector<std::string> hosts = {HostName()};  // By rank.
  std::string address = "127.0.0.1";              // At which the others reach this rank.
  bool loopback = true;
  bool leader_serves = false;  // Whether the store ends with rank 0.
  c10::intrusive_ptr<c10d::Store> store;

  // "rank 3 on gpu02".
  std::string Name(int rank) const;
};

// Waits for the other ranks, and after `timeout` names those that are absent. A stop signal ends
// the wait. If it is long, the `journal` is told.
absl::StatusOr<Meeting> Meet(const Rank& rank, std::chrono::milliseconds timeout,
                             Journal* journal = nullptr);

// A store through which processes that the ranks have started can meet in their turn. It serves
// while it lives, at the `address` of the rank that opened it.
struct ServedStore {
  c10::intrusive_ptr<c10d::Store> store;
  int port;
};
absl::StatusOr<ServedStore> ServeStore(const std::string& address);

// Throws if nothing answers within `timeout`.
c10::intrusive_ptr<c10d::Store> JoinStore(const std::string& address, int port,
                                          std::chrono::milliseconds timeout);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_RENDEZVOUS_H_
