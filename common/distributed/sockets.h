// The little of TCP that a rendezvous needs beyond c10d's store.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_SOCKETS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_SOCKETS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark {

// Whether a numeric address is one of loopback.
bool IsLoopback(std::string_view address);

// The numeric addresses of a host's name, those of IPv4 first. None if it does not resolve.
std::vector<std::string> AddressesOf(const std::string& host);

// The addresses at which other hosts may reach this one, the likeliest first: that of the interface
// in GLOO_SOCKET_IFNAME, or else of the default route.
std::vector<std::string> OutwardAddresses();

// Returns a listening socket, which is the caller's.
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
