#include "common/distributed/sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

// Returns a socket for the first of the host's addresses with which `use` succeeds.
absl::StatusOr<int> OpenSocket(const std::string& host, int port,
                               absl::FunctionRef<bool(int, const addrinfo&)> use) {
  const addrinfo wanted = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), absl::StrCat(port).c_str(), &wanted, &found)) {
    return absl::UnavailableError(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && use(descriptor, *address)) return descriptor;
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
    if (descriptor >= 0) close(descriptor);
  }
  return absl::Status(absl::ErrnoToStatusCode(error), std::strerror(error));
}

template <typename Value>
void SetOption(int descriptor, int level, int option, Value value) {
  setsockopt(descriptor, level, option, &value, sizeof value);
}

std::string AddressOf(int descriptor, decltype(&getsockname) end) {
  sockaddr_storage storage = {};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char text[NI_MAXHOST] = "";
  end(descriptor, address, &size);
  getnameinfo(address, size, text, sizeof text, nullptr, 0, NI_NUMERICHOST);
  return text;
}

}  // namespace

absl::StatusOr<int> Listen(const std::string& address, int port) {
  const auto listen_at = [](int descriptor, const addrinfo& at) {
    SetOption(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    SetOption(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    return bind(descriptor, at.ai_addr, at.ai_addrlen) == 0 && listen(descriptor, -1) == 0;
  };
  if (!address.empty()) return OpenSocket(address, port, listen_at);
  // A socket of IPv6 serves both kinds, if the machine has it.
  const absl::StatusOr<int> both = OpenSocket("::", port, listen_at);
  return both.ok() ? both : OpenSocket("0.0.0.0", port, listen_at);
}

int PortOf(int socket) {
  // The port has the same place in an address of IPv4.
  sockaddr_in6 address = {};
  socklen_t length = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

absl::StatusOr<Route> Probe(const std::string& host, int port) {
  const auto connect_to = [](int descriptor, const addrinfo& to) {
    SetOption(descriptor, SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = 1});
    return connect(descriptor, to.ai_addr, to.ai_addrlen) == 0;
  };
  TM_ASSIGN_OR_RETURN(const int descriptor, OpenSocket(host, port, connect_to));
  Route route = {AddressOf(descriptor, getsockname), AddressOf(descriptor, getpeername)};
  close(descriptor);
  return route;
}

}  // namespace trainmark
