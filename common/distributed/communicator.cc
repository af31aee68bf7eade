#include "common/distributed/communicator.h"

#include <stdexcept>
#include <tuple>
#include <utility>

#include "common/base/exceptions.h"
#include "common/device/direct_call.h"
#include "common/distributed/backends.h"
#include "common/distributed/blame.h"
#include "common/distributed/roll_call.h"
#include "common/distributed/watchdog.h"

namespace trainmark {
namespace {

int64_t BytesOf(const torch::Tensor& tensor) { return tensor.nbytes(); }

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

Communicator::Communicator(const Rank& rank, torch::Device device,
                           std::chrono::milliseconds timeout, Backend backend)
    : Communicator(Meet(rank, timeout).value(), device, timeout, backend, /*watchdog=*/nullptr) {}

Communicator::Communicator(Meeting meeting, torch::Device device, std::chrono::milliseconds timeout,
                           Backend backend, Watchdog* watchdog)
    : meeting_(std::move(meeting)), timeout_(timeout), backend_(backend), watchdog_(watchdog) {
  if (watchdog != nullptr) activity_ = &watchdog->activity();
  if (shard().world_size > 1 || backend != Backend::kAuto) {
    Await("connecting", [&] { host_ = ConnectGloo(meeting_, "host", timeout); });
  }
  UseDevice(device);
}

std::unique_ptr<Communicator> Communicator::WithoutPeers(Meeting meeting) {
  auto alone = std::make_unique<Communicator>();
  alone->meeting_ = std::move(meeting);
  return alone;
}

void Communicator::UseDevice(torch::Device device) {
  idle_clock_ = IdleClock(device);
  if (!host_ || !device.is_cuda() || backend_ == Backend::kGloo) return;
  Await("connecting", [&] { device_ = ConnectNccl(meeting_, "device", timeout_); });
}

Communicator::~Communicator() {
  if (device_) device_->shutdown();
}

std::unique_ptr<Communicator> Communicator::ForAnotherThread(const std::string& name) {
  auto other = std::make_unique<Communicator>();
  other->meeting_ = meeting_;
  other->timeout_ = timeout_;
  other->watchdog_ = watchdog_;
  if (host_ && shard().world_size > 1) {
    Await("connecting", [&] { other->host_ = ConnectGloo(meeting_, name, timeout_); });
  }
  return other;
}

c10d::Backend& Communicator::BackendFor(const torch::Tensor& tensor) {
  return tensor.is_cuda() && device_ ? *device_ : *host_;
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

void Communicator::Sum(const torch::Tensor& tensor) {
  StartSum(tensor);
  FinishSums();
}

void Communicator::Mean(const torch::Tensor& tensor) {
  Sum(tensor);
  tensor.div_(shard().world_size);
}

void Communicator::StartSum(const torch::Tensor& tensor) {
  if (!host_ && shard().world_size == 1) return;
  const auto start = [this, tensor] {
    std::vector tensors = {tensor};
    if (host_) pending_.push_back(BackendFor(tensor).allreduce(tensors));
  };
  RunDirectly({DirectCall::kCollective, "all-reduce", BytesOf(tensor), start});
}

void Communicator::FinishSums() {
  if (!host_) return;
  const auto finish = [this] {
    Await("all-reduce", [&] {
      for (const auto& work : std::exchange(pending_, {})) work->wait();
    });
  };
  RunDirectly({DirectCall::kStreamWait, "finish all-reduces", /*bytes=*/0, finish});
}

void Communicator::StartMax(const std::vector<int64_t>& numbers) {
  maxima_ = torch::tensor(numbers);
  std::vector tensors = {maxima_};
  if (host_) pending_maxima_ = host_->allreduce(tensors, {.reduceOp = c10d::ReduceOp::MAX});
}

std::vector<int64_t> Communicator::FinishMax() {
  if (host_) Await("all-reduce", [&] { std::exchange(pending_maxima_, {})->wait(); });
  const auto* first = maxima_.const_data_ptr<int64_t>();
  return {first, first + maxima_.numel()};
}

std::vector<int64_t> Communicator::Max(std::vector<int64_t> numbers) {
  if (!host_) return numbers;
  std::vector tensors = {torch::from_blob(numbers.data(), std::ssize(numbers), torch::kLong)};
  Await("all-reduce",
        [&] { host_->allreduce(tensors, {.reduceOp = c10d::ReduceOp::MAX})->wait(); });
  return numbers;
}

void Communicator::Broadcast(const torch::Tensor& tensor, int from_rank) {
  if (!host_) return;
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
  Finish(StartAllToAll(sent, sent_counts, received, received_counts));
}

Communicator::Pending Communicator::StartAllToAll(const torch::Tensor& sent,
                                                  const std::vector<int64_t>& sent_counts,
                                                  const torch::Tensor& received,
                                                  const std::vector<int64_t>& received_counts) {
  const Pending pending = std::make_shared<Pending::element_type>();
  const auto start = [=, this] {
    if (!host_) return Repeat(sent.split_with_sizes(sent_counts)[shard().rank], received);
    // Gloo empties the counts that it is given, and a replay needs them again.
    auto [from, from_counts, to, to_counts] =
        std::tuple(sent, sent_counts, received, received_counts);
    *pending = BackendFor(from).alltoall_base(to, from, to_counts, from_counts);
  };
  RunDirectly({DirectCall::kCollective, "all-to-all", BytesOf(sent), start});
  return pending;
}

void Communicator::Finish(const Pending& all_to_all) {
  if (!host_) return;
  const auto finish = [this, all_to_all] {
    Await("all-to-all", [&] { std::exchange(*all_to_all, {})->wait(); });
  };
  RunDirectly({DirectCall::kStreamWait, "finish all-to-all", /*bytes=*/0, finish});
}

std::string Communicator::Broadcast(std::string bytes, int from_rank) {
  auto size = static_cast<int64_t>(bytes.size());
  Broadcast(torch::from_blob(&size, {1}, torch::kLong), from_rank);
  bytes.resize(size);
  if (size > 0) Broadcast(torch::from_blob(bytes.data(), {size}, torch::kByte), from_rank);
  return bytes;
}

std::vector<torch::Tensor> Communicator::GatherAlike(const torch::Tensor& tensor) {
  std::vector own = {tensor};
  std::vector<std::vector<torch::Tensor>> all(1);
  for (int rank = 0; rank < shard().world_size; ++rank) all[0].push_back(torch::empty_like(tensor));
  if (tensor.numel() > 0) Await("gather", [&] { host_->allgather(all, own)->wait(); });
  return all[0];
}

std::vector<std::string> Communicator::Gather(const std::string& bytes) {
  if (!host_) return {bytes};
  const torch::Tensor sizes = torch::cat(GatherAlike(torch::tensor({std::ssize(bytes)})));
  const torch::Tensor padded = torch::zeros(sizes.max().item<int64_t>(), torch::kByte);
  bytes.copy(static_cast<char*>(padded.data_ptr()), bytes.size());
  std::vector<std::string> all;
  for (const auto* size = sizes.const_data_ptr<int64_t>(); const auto& part : GatherAlike(padded)) {
    all.emplace_back(std::string_view(static_cast<const char*>(part.const_data_ptr()), *size++));
  }
  return all;
}

torch::Tensor Communicator::GatherRows(const torch::Tensor& rows) {
  torch::Tensor own = rows.cpu().contiguous();
  if (!host_) return own;
  const torch::Tensor counts = torch::cat(GatherAlike(torch::tensor({own.size(0)})));
  std::vector<int64_t> shape = own.sizes().vec();
  shape[0] = counts.max().item<int64_t>();
  const torch::Tensor padded = own.new_zeros(shape);
  padded.slice(0, 0, own.size(0)).copy_(own);
  std::vector<torch::Tensor> all = GatherAlike(padded);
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
  if (code != absl::StatusCode::kOk) return Shared(absl::Status(code, text));
  return text;
}

void Communicator::Barrier() {
  if (!host_) return;
  std::vector tensors = {torch::zeros(1)};
  Await("barrier", [&] { host_->allreduce(tensors)->wait(); });
}

}  // namespace trainmark
