// The little of TCP that a rendezvous needs beyond c10d's store.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_SOCKETS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_SOCKETS_H_

#include <string>

#include "absl/status/statusor.h"

namespace trainmark {

// Returns a listening socket, which is the caller's. Without an `address` it listens on all.
absl::StatusOr<int> Listen(const std::string& address, int port);

// That of a listening socket, which the system chooses if Listen is given 0.
int PortOf(int socket);

// The numeric addresses of a connection's two ends.
struct Route {
  std::string own;
  std::string peer;
};

// Connects and hangs up. It gives each of the host's addresses a second.
absl::StatusOr<Route> Probe(const std::string& host, int port);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_SOCKETS_H_
