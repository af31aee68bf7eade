#include "common/distributed/launch/sockets.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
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

std::string NumericAddress(const sockaddr* address) {
  char text[NI_MAXHOST] = "";
  getnameinfo(address, address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
              text, sizeof text, nullptr, 0, NI_NUMERICHOST);
  return text;
}

std::string AddressOf(int descriptor, decltype(&getsockname) end) {
  sockaddr_storage storage = {};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  end(descriptor, address, &size);
  return NumericAddress(address);
}

bool IsIpv4(std::string_view address) { return !absl::StrContains(address, ':'); }

std::string LikeliestInterface() {
  if (const char* chosen = std::getenv("GLOO_SOCKET_IFNAME")) {
    return {chosen, std::strcspn(chosen, ",")};
  }
  std::ifstream routes("/proc/net/route");
  for (std::string name, destination, rest; std::getline(routes >> name >> destination, rest);) {
    if (destination == "00000000") return name;
  }
  return "";
}

}  // namespace

bool IsLoopback(std::string_view address) {
  return address.starts_with("127.") || address == "::1";
}

std::vector<std::string> AddressesOf(const std::string& host) {
  const addrinfo wanted = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    addresses.push_back(NumericAddress(one->ai_addr));
  }
  freeaddrinfo(found);
  std::ranges::stable_partition(addresses, IsIpv4);
  return addresses;
}

std::vector<std::string> OutwardAddresses() {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return {};
  const std::string likeliest = LikeliestInterface();
  std::vector<std::string> addresses;
  for (const ifaddrs* one = interfaces; one != nullptr; one = one->ifa_next) {
    const int family = one->ifa_addr == nullptr ? AF_UNSPEC : one->ifa_addr->sa_family;
    if ((family != AF_INET && family != AF_INET6) || (one->ifa_flags & IFF_UP) == 0) continue;
    const std::string address = NumericAddress(one->ifa_addr);
    if (IsLoopback(address) || address.starts_with("fe80:")) continue;
    addresses.insert(one->ifa_name == likeliest ? addresses.begin() : addresses.end(), address);
  }
  freeifaddrs(interfaces);
  std::ranges::stable_partition(addresses, IsIpv4);
  return addresses;
}

absl::StatusOr<int> Listen(const std::string& address, int port) {
  const auto listen_at = [](int descriptor, const addrinfo& at) {
    SetOption(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    return bind(descriptor, at.ai_addr, at.ai_addrlen) == 0 && listen(descriptor, -1) == 0;
  };
  return OpenSocket(address, port, listen_at);
}

int PortOf(int socket) {
  // sockaddr_in has its port at the same offset, so this also works for IPv4.
  sockaddr_in6 address = {};
  socklen_t length = sizeof address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

absl::StatusOr<Route> ProbeRoute(const std::string& host, int port) {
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
