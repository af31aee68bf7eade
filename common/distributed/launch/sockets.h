// The TCP and address helpers that the rendezvous needs in addition to c10d's store.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_SOCKETS_H_
#define TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_SOCKETS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace trainmark {

// Whether a numeric address is a loopback address.
bool IsLoopback(std::string_view address);

// Resolves a host name to numeric addresses, IPv4 first. The result is empty if that fails.
std::vector<std::string> AddressesOf(const std::string& host);

// Returns the addresses at which other hosts may reach this one, the likeliest first. The likeliest
// belongs to the interface in GLOO_SOCKET_IFNAME, or else to the interface of the default route.
std::vector<std::string> OutwardAddresses();

// Returns the descriptor of a listening socket, which the caller owns.
absl::StatusOr<int> Listen(const std::string& address, int port);

// Returns the port of a listening socket. The system chooses the port if Listen is given 0.
int PortOf(int socket);

// The numeric addresses of a connection's two ends.
struct Route {
  std::string own;
  std::string peer;
};

// Opens a connection to learn its route, and closes it again. Each of the host's addresses gets one
// second to answer.
absl::StatusOr<Route> ProbeRoute(const std::string& host, int port);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_LAUNCH_SOCKETS_H_
