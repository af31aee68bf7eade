#ifndef TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/distributed/activity.h"
#include "common/distributed/launch.h"
#include "common/distributed/rendezvous.h"
#include "common/kernels/idle_clock.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace c10d {
class Backend;
class Work;
}  // namespace c10d

namespace trainmark {

class Watchdog;

// What carries tensors that are on a GPU. Those on the host always go by Gloo.
enum class Backend {
  kAuto,  // NCCL; and a single rank forms no group, so its collectives cost nothing.
  kGloo,  // Through the host. Ranks may then share a GPU.
  kNccl,
};

// Collective operations over all ranks, which give a single rank the same results. Every rank must
// make the same calls in the same order, from one thread at a time. When a rank has died or the
// timeout passes they throw, as LibTorch does. With a watchdog the exception names the fault, and a
// wait that does not return ends the process.
class Communicator {
 public:
  // For a single rank.
  Communicator();
  // Waits for the other ranks, and throws if they do not come.
  Communicator(const Rank& rank, torch::Device device, std::chrono::milliseconds timeout,
               Backend backend = Backend::kAuto);
  // `watchdog` may be null, and must outlive the communicator.
  Communicator(Meeting meeting, torch::Device device, std::chrono::milliseconds timeout,
               Backend backend, Watchdog* watchdog);
  ~Communicator();

  // Acts as one of `meeting.shard.world_size` ranks, with no others. So one process can take a step
  // with the shapes that it would have among them. Sums and gathers find only this rank's values,
  // and an all-to-all receives, over and over, what this rank sends itself.
  static std::unique_ptr<Communicator> WithoutPeers(Meeting meeting);

  // For a communicator that began on the CPU: from now on it also takes this device's tensors.
  void UseDevice(torch::Device device);

  // Collective. Another group of the same ranks, for one other thread and tensors on the host.
  std::unique_ptr<Communicator> ForAnotherThread(const std::string& name);

  Shard shard() const { return meeting_.shard; }
  bool is_leader() const { return shard().rank == 0; }
  const Meeting& meeting() const { return meeting_; }
  Activity& activity() const { return *activity_; }
  Watchdog* watchdog() const { return watchdog_; }
  // It runs while collectives hold up this rank's device.
  const IdleClock& idle_clock() const { return idle_clock_; }
  // Its total. This waits for the device.
  double seconds_waited() const { return 1e-9 * idle_clock_.Read().item<int64_t>(); }
  // Whether a Graph can hold collectives on tensors of this device.
  bool CanBeCaptured(torch::Device device) const { return device.is_cpu() || !host_ || device_; }

  // These work in place, on dense tensors. Mean sums and then divides, so it takes no integers.
  void Sum(const torch::Tensor& tensor);
  void Mean(const torch::Tensor& tensor);
  void Broadcast(const torch::Tensor& tensor, int from_rank = 0);

  // Sends consecutive parts of `sent` to the ranks in order, and fills `received` with theirs. Both
  // have one dimension, and each count is the elements for or from one rank.
  void AllToAll(const torch::Tensor& sent, const std::vector<int64_t>& sent_counts,
                const torch::Tensor& received, const std::vector<int64_t>& received_counts);

  // The same in the background. `received` may be read once Finish has been called with the result.
  using Pending = std::shared_ptr<c10::intrusive_ptr<c10d::Work>>;
  Pending StartAllToAll(const torch::Tensor& sent, const std::vector<int64_t>& sent_counts,
                        const torch::Tensor& received, const std::vector<int64_t>& received_counts);
  void Finish(const Pending& all_to_all);

  // Starts a sum that goes on in the background until FinishSums.
  void StartSum(const torch::Tensor& tensor);
  void FinishSums();

  // Starts finding the largest of each number over the ranks. Other collectives may come before
  // FinishMax, but no other StartMax.
  void StartMax(const std::vector<int64_t>& numbers);
  std::vector<int64_t> FinishMax();

  // The same at once. It may come between those two.
  std::vector<int64_t> Max(std::vector<int64_t> numbers);

  std::string Broadcast(std::string bytes, int from_rank = 0);
  // Every rank's `bytes`, in order of rank.
  std::vector<std::string> Gather(const std::string& bytes);
  // Every rank's rows, of which it may have none, joined in order of rank and on the host.
  torch::Tensor GatherRows(const torch::Tensor& rows);
  // Gives every rank the leader's value, or its error.
  absl::StatusOr<std::string> ShareFromLeader(const absl::StatusOr<std::string>& result);
  void Barrier();

 private:
  c10d::Backend& BackendFor(const torch::Tensor& tensor);
  // One tensor of each rank, all of one shape.
  std::vector<torch::Tensor> GatherAlike(const torch::Tensor& tensor);
  // Every wait for other ranks goes through this.
  void Await(const char* collective, absl::FunctionRef<void()> wait);

  Meeting meeting_;
  std::chrono::milliseconds timeout_ = {};
  Backend backend_ = Backend::kAuto;
  Watchdog* watchdog_ = nullptr;
  Activity unwatched_;
  Activity* activity_ = &unwatched_;
  IdleClock idle_clock_ = IdleClock(torch::kCPU);
  c10::intrusive_ptr<c10d::Backend> host_;
  c10::intrusive_ptr<c10d::Backend> device_;
  std::vector<c10::intrusive_ptr<c10d::Work>> pending_;
  torch::Tensor maxima_;
  c10::intrusive_ptr<c10d::Work> pending_maxima_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_
