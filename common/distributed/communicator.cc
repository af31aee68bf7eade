#include "common/distributed/communicator.h"

#include <cstdlib>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "common/device/tape.h"
#include "torch/csrc/distributed/c10d/FileStore.hpp"
#include "torch/csrc/distributed/c10d/HashStore.hpp"
#include "torch/csrc/distributed/c10d/PrefixStore.hpp"
#include "torch/csrc/distributed/c10d/ProcessGroupGloo.hpp"
#include "torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp"

namespace trainmark {
namespace {

using Store = c10::intrusive_ptr<c10d::Store>;

Store OpenStore(const Rank& rank) {
  const int ranks = rank.shard().world_size;
  if (ranks == 1) return c10::make_intrusive<c10d::HashStore>();
  return c10::make_intrusive<c10d::FileStore>(rank.meeting_place() / "store", ranks);
}

c10::intrusive_ptr<c10d::Backend> ConnectGloo(const Store& store, Shard shard,
                                              std::chrono::milliseconds timeout) {
  const auto options = c10d::ProcessGroupGloo::Options::create(timeout);
  options->devices = {c10d::ProcessGroupGloo::createDeviceForHostname("127.0.0.1")};
  // Gloo announces each connection on standard output, from every rank.
  std::cout.setstate(std::ios::failbit);
  const absl::Cleanup unmute = [] { std::cout.clear(); };
  return c10::make_intrusive<c10d::ProcessGroupGloo>(
      c10::make_intrusive<c10d::PrefixStore>("host", store), shard.rank, shard.world_size, options);
}

#ifdef USE_C10D_NCCL
c10::intrusive_ptr<c10d::Backend> ConnectNccl(const Store& store, Shard shard,
                                              std::chrono::milliseconds timeout) {
  setenv("NCCL_SOCKET_IFNAME", "lo", /*overwrite=*/0);
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(
      c10::make_intrusive<c10d::PrefixStore>("device", store), shard.rank, shard.world_size,
      options);
}
#endif

}  // namespace

Communicator::Communicator() = default;

Communicator::Communicator(const Rank& rank, [[maybe_unused]] torch::Device device,
                           std::chrono::milliseconds timeout, Backend backend)
    : shard_(rank.shard()) {
  if (shard_.world_size == 1 && backend == Backend::kAuto) return;
  const Store store = OpenStore(rank);
  store->setTimeout(timeout);
  host_ = ConnectGloo(store, shard_, timeout);
#ifdef USE_C10D_NCCL
  if (device.is_cuda() && backend != Backend::kGloo) device_ = ConnectNccl(store, shard_, timeout);
#endif
}

Communicator::~Communicator() {
  if (device_) device_->shutdown();
}

c10d::Backend& Communicator::BackendFor(const torch::Tensor& tensor) {
  return tensor.is_cuda() && device_ ? *device_ : *host_;
}

void Communicator::Sum(const torch::Tensor& tensor) {
  StartSum(tensor);
  FinishSums();
}

void Communicator::StartSum(const torch::Tensor& tensor) {
  if (!host_) return;
  RunAsOneCall("start sum", [this, tensor] {
    std::vector tensors = {tensor};
    pending_.push_back(BackendFor(tensor).allreduce(tensors));
  });
}

void Communicator::FinishSums() {
  if (!host_) return;
  RunAsOneCall("finish sums", [this] {
    for (const auto& work : std::exchange(pending_, {})) work->wait();
  });
}

void Communicator::Broadcast(const torch::Tensor& tensor, int from_rank) {
  if (!host_) return;
  RunAsOneCall("broadcast", [this, tensor, from_rank] {
    std::vector tensors = {tensor};
    BackendFor(tensor).broadcast(tensors, {.rootRank = from_rank})->wait();
  });
}

std::string Communicator::Broadcast(std::string bytes, int from_rank) {
  auto size = static_cast<int64_t>(bytes.size());
  Broadcast(torch::from_blob(&size, {1}, torch::kLong), from_rank);
  bytes.resize(size);
  if (size > 0) Broadcast(torch::from_blob(bytes.data(), {size}, torch::kByte), from_rank);
  return bytes;
}

std::vector<std::string> Communicator::Gather(const std::string& bytes) {
  std::vector<std::string> all(shard_.world_size);
  for (int rank = 0; rank < shard_.world_size; ++rank) all[rank] = Broadcast(bytes, rank);
  return all;
}

absl::StatusOr<std::string> Communicator::ShareFromLeader(
    const absl::StatusOr<std::string>& result) {
  absl::StatusCode code = result.status().code();
  static_assert(sizeof(code) == sizeof(int32_t));
  Broadcast(torch::from_blob(&code, {1}, torch::kInt));
  std::string text = Broadcast(result.value_or(std::string(result.status().message())));
  if (code != absl::StatusCode::kOk) return absl::Status(code, text);
  return text;
}

void Communicator::Barrier() { Sum(torch::zeros(1)); }

}  // namespace trainmark
