#include "common/distributed/collectives/communicator.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "ATen/EmptyTensor.h"
#include "absl/log/absl_check.h"
#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
#include "common/device/direct_call.h"
#include "common/distributed/collectives/backends.h"
#include "common/distributed/watchdog/blame.h"
#include "common/distributed/watchdog/roll_call.h"
#include "common/distributed/watchdog/watchdog.h"

namespace trainmark {
namespace {

int64_t BytesOf(const torch::Tensor& tensor) { return tensor.nbytes(); }

PendingCollective NewHandle(const char* name) {
  return {name, std::make_shared<c10::intrusive_ptr<c10d::Work>>()};
}

// Fills `to` with copies of `from`, or with zeros if that is empty. Both have one dimension.
void Repeat(const torch::Tensor& from, const torch::Tensor& to) {
  if (from.numel() == 0) {
    to.zero_();
    return;
  }
  for (const torch::Tensor& part : to.split(from.numel()))
    part.copy_(from.slice(0, 0, part.numel()));
}

}  // namespace

Communicator::Communicator() = default;

Communicator::Communicator(Rendezvous rendezvous, torch::Device device,
                           std::chrono::milliseconds timeout, Backend backend, Watchdog* watchdog)
    : rendezvous_(std::move(rendezvous)),
      timeout_(timeout),
      backend_(backend),
      watchdog_(watchdog) {
  if (watchdog != nullptr) activity_ = &watchdog->activity();
  if (shard().world_size > 1 || backend != Backend::kAuto) {
    Await("connecting", [&] { host_backend_ = ConnectGloo(rendezvous_, "host", timeout); });
  }
  UseDevice(device);
}

std::unique_ptr<Communicator> Communicator::WithoutPeers(Rendezvous rendezvous) {
  auto alone = std::make_unique<Communicator>();
  alone->rendezvous_ = std::move(rendezvous);
  alone->rendezvous_.hosts.resize(alone->shard().world_size, HostName());
  return alone;
}

void Communicator::UseDevice(torch::Device device) {
  own_device_ = device;
  idle_clock_ = IdleClock(device);
  if (!host_backend_ || !device.is_cuda() || backend_ == Backend::kGloo) return;
  Await("connecting",
        [&] { device_backend_ = ConnectNccl(rendezvous_, prefix_ + "device", timeout_); });
}

Communicator::~Communicator() {
  if (device_backend_) device_backend_->shutdown();
}

std::unique_ptr<Communicator> Communicator::Subgroup(const std::string& name,
                                                     const std::vector<int>& ranks) {
  const auto own = std::ranges::find(ranks, shard().rank);
  ABSL_CHECK(own != ranks.end()) << "only its members create a subgroup";
  auto group = std::make_unique<Communicator>();
  group->rendezvous_ = rendezvous_;
  group->rendezvous_.shard = {static_cast<int>(own - ranks.begin()),
                              static_cast<int>(ranks.size())};
  group->rendezvous_.hosts.clear();
  for (const int rank : ranks) group->rendezvous_.hosts.push_back(rendezvous_.hosts.at(rank));
  group->prefix_ = absl::StrCat(prefix_, name, "/", ranks.front(), "/");
  group->timeout_ = timeout_;
  group->backend_ = backend_;
  group->watchdog_ = watchdog_;
  if (watchdog_ != nullptr) group->activity_ = activity_;
  if (host_backend_ && ranks.size() > 1) {
    Await("connecting", [&] {
      group->host_backend_ = ConnectGloo(group->rendezvous_, group->prefix_ + "host", timeout_);
    });
  }
  group->UseDevice(own_device_);
  group->idle_clock_ = idle_clock_;
  return group;
}

std::unique_ptr<Communicator> Communicator::ForAnotherThread(const std::string& name) {
  auto other = std::make_unique<Communicator>();
  other->rendezvous_ = rendezvous_;
  other->timeout_ = timeout_;
  other->watchdog_ = watchdog_;
  if (host_backend_ && shard().world_size > 1) {
    Await("connecting",
          [&] { other->host_backend_ = ConnectGloo(rendezvous_, prefix_ + name, timeout_); });
  }
  return other;
}

c10d::Backend& Communicator::BackendFor(const torch::Tensor& tensor) {
  return tensor.is_cuda() && device_backend_ ? *device_backend_ : *host_backend_;
}

void Communicator::Await(const char* collective, absl::FunctionRef<void()> wait) {
  const Activity::Span span(*activity_, collective, Activity::kCollective);
  idle_clock_.Start();
  const absl::Status status = CatchExceptions([&] {
    wait();
    return absl::OkStatus();
  });
  if (status.ok()) return idle_clock_.Stop();
  std::string message(status.message());
  if (watchdog_ != nullptr) message = watchdog_->CallRoll(ShortCause(message, timeout_)).message();
  throw std::runtime_error(message);
}

void Communicator::Sum(const torch::Tensor& tensor) { Wait(StartSum(tensor)); }

PendingCollective Communicator::StartSum(const torch::Tensor& tensor) {
  PendingCollective pending = NewHandle("all-reduce");
  if (!host_backend_ && shard().world_size == 1) return pending;
  const auto start = [this, tensor, pending] {
    std::vector tensors = {tensor};
    if (host_backend_) *pending.work = BackendFor(tensor).allreduce(tensors);
  };
  RunDirectly({DirectCall::kCollective, pending.name, BytesOf(tensor), start});
  return pending;
}

void Communicator::Wait(std::span<const PendingCollective> pending) {
  if (!host_backend_ || pending.empty()) return;
  const auto wait = [this, all = std::vector(pending.begin(), pending.end())] {
    Await(all[0].name, [&] {
      for (const PendingCollective& one : all) {
        std::exchange(*one.work, {})->wait();
        if (one.finish) one.finish();
      }
    });
  };
  RunDirectly(
      {DirectCall::kStreamWait, absl::StrCat("wait for ", pending[0].name), /*bytes=*/0, wait});
}

// The numbers are host data and no part of a step's device work, so graphs do not record this.
PendingMax Communicator::StartMax(const std::vector<int64_t>& numbers) {
  PendingMax pending = {NewHandle("all-reduce"),
                        at::detail::empty_cpu({std::ssize(numbers)}, torch::kLong)};
  std::ranges::copy(numbers, pending.numbers.data_ptr<int64_t>());
  std::vector tensors = {pending.numbers};
  if (host_backend_)
    *pending.collective.work = host_backend_->allreduce(tensors, {.reduceOp = c10d::ReduceOp::MAX});
  return pending;
}

std::vector<int64_t> Communicator::Wait(const PendingMax& pending) {
  if (host_backend_)
    Await(pending.collective.name, [&] { std::exchange(*pending.collective.work, {})->wait(); });
  const auto* first = pending.numbers.const_data_ptr<int64_t>();
  return {first, first + pending.numbers.numel()};
}

void Communicator::Broadcast(const torch::Tensor& tensor, int from_rank) {
  if (!host_backend_) return;
  const auto broadcast = [this, tensor, from_rank] {
    std::vector tensors = {tensor};
    Await("broadcast",
          [&] { BackendFor(tensor).broadcast(tensors, {.rootRank = from_rank})->wait(); });
  };
  RunDirectly({DirectCall::kCollective, "broadcast", BytesOf(tensor), broadcast});
}

void Communicator::AllToAll(const torch::Tensor& sent, const std::vector<int64_t>& sent_counts,
                            const torch::Tensor& received,
                            const std::vector<int64_t>& received_counts) {
  Wait(StartAllToAll(sent, sent_counts, received, received_counts));
}

PendingCollective Communicator::StartAllToAll(const torch::Tensor& sent,
                                              const std::vector<int64_t>& sent_counts,
                                              const torch::Tensor& received,
                                              const std::vector<int64_t>& received_counts) {
  PendingCollective pending = NewHandle("all-to-all");
  const auto start = [=, this] {
    if (!host_backend_) return Repeat(sent.split_with_sizes(sent_counts)[shard().rank], received);
    // Gloo empties the count vectors that it is given, and a graph replay needs them again.
    auto [from, from_counts, to, to_counts] =
        std::tuple(sent, sent_counts, received, received_counts);
    *pending.work = BackendFor(from).alltoall_base(to, from, to_counts, from_counts);
  };
  RunDirectly({DirectCall::kCollective, pending.name, BytesOf(sent), start});
  return pending;
}

PendingCollective Communicator::StartAllGather(const torch::Tensor& whole) {
  PendingCollective pending = NewHandle("all-gather");
  if (!host_backend_ && shard().world_size == 1) return pending;
  const std::vector<torch::Tensor> parts = whole.chunk(shard().world_size);
  const torch::Tensor& own = parts.at(shard().rank);
  const auto start = [=, this] {
    if (!host_backend_) {
      for (const torch::Tensor& part : parts) part.copy_(own);
      return;
    }
    auto [from, to] = std::pair(own, whole);
    *pending.work = BackendFor(from)._allgather_base(to, from);
  };
  RunDirectly({DirectCall::kCollective, pending.name, BytesOf(own), start});
  return pending;
}

PendingCollective Communicator::StartReduceScatter(const torch::Tensor& whole,
                                                   const torch::Tensor& own_sum) {
  PendingCollective pending = NewHandle("reduce-scatter");
  const torch::Tensor own = whole.chunk(shard().world_size).at(shard().rank);
  // Gloo's reduce-scatter is an all-reduce of a copy. A large tensor is all-reduced where it is, to
  // save that memory.
  constexpr int64_t kLargeBytes = 4 << 20;
  if (host_backend_ && &BackendFor(whole) == host_backend_.get() && BytesOf(whole) >= kLargeBytes) {
    pending.work = StartSum(whole).work;
    pending.finish = [own, own_sum] { own_sum.copy_(own); };
    return pending;
  }
  const auto start = [=, this] {
    if (!host_backend_) {
      own_sum.copy_(own);
      return;
    }
    auto [from, to] = std::pair(whole, own_sum);
    *pending.work = BackendFor(from)._reduce_scatter_base(to, from);
  };
  RunDirectly({DirectCall::kCollective, pending.name, BytesOf(whole), start});
  return pending;
}

std::string Communicator::Broadcast(std::string bytes, int from_rank) {
  auto size = static_cast<int64_t>(bytes.size());
  Broadcast(torch::from_blob(&size, {1}, torch::kLong), from_rank);
  bytes.resize(size);
  if (size > 0) Broadcast(torch::from_blob(bytes.data(), {size}, torch::kByte), from_rank);
  return bytes;
}

std::vector<torch::Tensor> Communicator::AllGather(const torch::Tensor& tensor) {
  std::vector own = {tensor};
  std::vector<std::vector<torch::Tensor>> all(1);
  for (int rank = 0; rank < shard().world_size; ++rank) all[0].push_back(torch::empty_like(tensor));
  if (tensor.numel() > 0) Await("gather", [&] { host_backend_->allgather(all, own)->wait(); });
  return all[0];
}

std::vector<std::string> Communicator::Gather(const std::string& bytes) {
  if (!host_backend_) return {bytes};
  const torch::Tensor sizes = torch::cat(AllGather(torch::tensor({std::ssize(bytes)})));
  const torch::Tensor padded = torch::zeros(sizes.max().item<int64_t>(), torch::kByte);
  bytes.copy(static_cast<char*>(padded.data_ptr()), bytes.size());
  std::vector<std::string> all;
  for (const auto* size = sizes.const_data_ptr<int64_t>(); const auto& part : AllGather(padded)) {
    all.emplace_back(std::string_view(static_cast<const char*>(part.const_data_ptr()), *size++));
  }
  return all;
}

torch::Tensor Communicator::GatherRows(const torch::Tensor& rows) {
  torch::Tensor own = rows.cpu().contiguous();
  if (!host_backend_) return own;
  const torch::Tensor counts = torch::cat(AllGather(torch::tensor({own.size(0)})));
  std::vector<int64_t> shape = own.sizes().vec();
  shape[0] = counts.max().item<int64_t>();
  const torch::Tensor padded = own.new_zeros(shape);
  padded.slice(0, 0, own.size(0)).copy_(own);
  std::vector<torch::Tensor> all = AllGather(padded);
  for (const auto* count = counts.const_data_ptr<int64_t>(); torch::Tensor& part : all) {
    part = part.slice(0, 0, *count++);
  }
  return torch::cat(all);
}

absl::StatusOr<std::string> Communicator::ShareFromLeader(
    const absl::StatusOr<std::string>& result) {
  absl::StatusCode code = result.status().code();
  static_assert(sizeof(code) == sizeof(int32_t));
  Broadcast(torch::from_blob(&code, {1}, torch::kInt));
  std::string text = Broadcast(result.value_or(std::string(result.status().message())));
  if (code != absl::StatusCode::kOk) return MarkShared(absl::Status(code, text));
  return text;
}

void Communicator::Barrier() {
  if (!host_backend_) return;
  std::vector tensors = {torch::zeros(1)};
  Await("barrier", [&] { host_backend_->allreduce(tensors)->wait(); });
}

}  // namespace trainmark
