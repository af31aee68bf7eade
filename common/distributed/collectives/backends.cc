#include "common/distributed/collectives/backends.h"

#include <cstdlib>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_split.h"
#include "torch/csrc/distributed/c10d/PrefixStore.hpp"
#include "torch/csrc/distributed/c10d/ProcessGroupGloo.hpp"

#ifdef USE_C10D_NCCL
#include "torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp"
#endif

namespace trainmark {

c10::intrusive_ptr<c10d::Backend> ConnectGloo(const Rendezvous& rendezvous,
                                              const std::string& group,
                                              std::chrono::milliseconds timeout) {
  const auto options = c10d::ProcessGroupGloo::Options::create(timeout);
  const char* interfaces = rendezvous.loopback ? nullptr : std::getenv("GLOO_SOCKET_IFNAME");
  for (const std::string_view name :
       absl::StrSplit(absl::NullSafeStringView(interfaces), ',', absl::SkipEmpty())) {
    options->devices.push_back(c10d::ProcessGroupGloo::createDeviceForInterface(std::string(name)));
  }
  if (options->devices.empty()) {
    options->devices = {c10d::ProcessGroupGloo::createDeviceForHostname(rendezvous.address)};
  }
  // Gloo announces each connection on standard output, from every rank.
  std::cout.setstate(std::ios::failbit);
  const absl::Cleanup unmute = [] { std::cout.clear(); };
  return c10::make_intrusive<c10d::ProcessGroupGloo>(
      c10::make_intrusive<c10d::PrefixStore>(group, rendezvous.store), rendezvous.shard.rank,
      rendezvous.shard.world_size, options);
}

#ifdef USE_C10D_NCCL
c10::intrusive_ptr<c10d::Backend> ConnectNccl(const Rendezvous& rendezvous,
                                              const std::string& group,
                                              std::chrono::milliseconds timeout) {
  if (rendezvous.loopback) setenv("NCCL_SOCKET_IFNAME", "lo", /*overwrite=*/0);
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  // NCCL's own watchdog aborts without naming a rank, so ours must time out first.
  options->timeout = timeout + std::chrono::seconds(10);
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(
      c10::make_intrusive<c10d::PrefixStore>(group, rendezvous.store), rendezvous.shard.rank,
      rendezvous.shard.world_size, options);
}
#else
c10::intrusive_ptr<c10d::Backend> ConnectNccl(const Rendezvous& /*rendezvous*/,
                                              const std::string& /*group*/,
                                              std::chrono::milliseconds /*timeout*/) {
  return nullptr;
}
#endif

}  // namespace trainmark
