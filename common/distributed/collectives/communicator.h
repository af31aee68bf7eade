// Collective operations between ranks, like those of torch.distributed.
//
//   const PendingCollective sum = communicator.StartSum(gradients);
//   DoOtherWork();
//   communicator.Wait(sum);  // `gradients` now holds the sum over all ranks.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_COMMUNICATOR_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_COMMUNICATOR_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/distributed/watchdog/activity.h"
#include "common/kernels/idle_clock/idle_clock.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace c10d {
class Backend;
class Work;
}  // namespace c10d

namespace trainmark {

class Watchdog;

// The backend for tensors on a GPU. Tensors on the host always use Gloo.
enum class Backend {
  kAuto,  // NCCL. A single rank forms no group, so its collectives cost nothing.
  kGloo,  // Copies through the host, which lets ranks share a GPU.
  kNccl,
};

// The handle of a collective that has been started. Pass it to Communicator::Wait exactly once.
struct PendingCollective {
  const char* name;  // The kind of collective, for error messages.
  // A graph that recorded the start shares this pointer, and stores new work here at each replay.
  std::shared_ptr<c10::intrusive_ptr<c10d::Work>> work;
  std::function<void()> finish = {};  // If set, Wait calls it when the work is done.
};

struct PendingMax {
  PendingCollective collective;
  torch::Tensor numbers;  // int64, on the host.
};

// A process group, made of all the job's ranks or of a subgroup. The collectives also work with a
// single rank. Every rank must make the same calls in the same order, from one thread at a time.
//
// A collective throws, as in LibTorch, when a rank has died or the timeout has passed. With a
// watchdog, the exception names the rank at fault, and a wait that never returns ends the process.
class Communicator {
 public:
  // Creates the communicator of a job with a single rank.
  Communicator();
  // Connects the ranks of a completed rendezvous. `watchdog` may be null, and must outlive the
  // communicator.
  Communicator(Rendezvous rendezvous, torch::Device device, std::chrono::milliseconds timeout,
               Backend backend, Watchdog* watchdog);
  ~Communicator();

  // Returns a communicator that poses as one of `rendezvous.shard.world_size` ranks but connects to
  // none, so that one process can take a step with the shapes that it would have in the real job.
  // Sums see only this rank's values. An all-to-all or all-gather fills its output with repeats of
  // this rank's own part.
  static std::unique_ptr<Communicator> WithoutPeers(Rendezvous rendezvous);

  // Lets a communicator that was created for the CPU also take tensors on `device`.
  void UseDevice(torch::Device device);

  // Creates a process group of the given `ranks`, which are renumbered from 0 in the order given.
  // Only the members call this, all with the same arguments. `name` must not have been used before,
  // except by groups that have no rank in common with this one.
  //
  //   const auto pair = world.Subgroup("pairs", {rank / 2 * 2, rank / 2 * 2 + 1});
  std::unique_ptr<Communicator> Subgroup(const std::string& name, const std::vector<int>& ranks);

  // Collective. Creates a second group of the same ranks, which one other thread can use at the
  // same time as this group. It takes only tensors on the host.
  std::unique_ptr<Communicator> ForAnotherThread(const std::string& name);

  Shard shard() const { return rendezvous_.shard; }
  bool is_leader() const { return shard().rank == 0; }
  const Rendezvous& rendezvous() const { return rendezvous_; }
  Activity& activity() const { return *activity_; }
  Watchdog* watchdog() const { return watchdog_; }
  // The clock that runs while collectives keep this rank's device idle. Subgroups share it.
  const IdleClock& idle_clock() const { return idle_clock_; }
  // Whether a Graph can capture collectives on tensors of this device.
  bool CanBeCaptured(torch::Device device) const {
    return device.is_cpu() || !host_backend_ || device_backend_;
  }

  // These work in place, on dense tensors.
  void Sum(const torch::Tensor& tensor);

  void Broadcast(const torch::Tensor& tensor, int from_rank = 0);

  // Sends consecutive parts of `sent` to the ranks in order, and fills `received` with the parts
  // that they send here. Both tensors have one dimension. The counts give the number of elements
  // sent to, or received from, each rank.
  void AllToAll(const torch::Tensor& sent, const std::vector<int64_t>& sent_counts,
                const torch::Tensor& received, const std::vector<int64_t>& received_counts);

  // Returns the element-wise maximum of `numbers` over the ranks.
  std::vector<int64_t> Max(const std::vector<int64_t>& numbers) { return Wait(StartMax(numbers)); }

  // The Start functions begin a collective in the background. Its tensors may be used again after
  // Wait, which waits only for the collectives that it is given. On a GPU, Wait blocks the current
  // stream and not the host.
  [[nodiscard]] PendingCollective StartSum(const torch::Tensor& tensor);
  [[nodiscard]] PendingCollective StartAllToAll(const torch::Tensor& sent,
                                                const std::vector<int64_t>& sent_counts,
                                                const torch::Tensor& received,
                                                const std::vector<int64_t>& received_counts);
  // These two divide `whole`, which is contiguous, into an equal part for each rank along its first
  // dimension. The all-gather works in place: it keeps this rank's part and fills in the others.
  // The reduce-scatter writes the sum of this rank's part over all ranks to `own_sum`, and may
  // overwrite `whole`.
  [[nodiscard]] PendingCollective StartAllGather(const torch::Tensor& whole);
  [[nodiscard]] PendingCollective StartReduceScatter(const torch::Tensor& whole,
                                                     const torch::Tensor& own_sum);
  [[nodiscard]] PendingMax StartMax(const std::vector<int64_t>& numbers);
  void Wait(const PendingCollective& pending) { Wait({&pending, 1}); }
  void Wait(std::span<const PendingCollective> pending);
  std::vector<int64_t> Wait(const PendingMax& pending);

  std::string Broadcast(std::string bytes, int from_rank = 0);
  // An all-gather: returns every rank's `bytes`, in rank order.
  std::vector<std::string> Gather(const std::string& bytes);
  // Returns every rank's `rows` on the host, concatenated in rank order. Ranks may have different
  // numbers of rows, including none.
  torch::Tensor GatherRows(const torch::Tensor& rows);
  // Returns rank 0's `result`, whether value or error, on every rank.
  absl::StatusOr<std::string> ShareFromLeader(const absl::StatusOr<std::string>& result);
  void Barrier();

 private:
  c10d::Backend& BackendFor(const torch::Tensor& tensor);
  // Returns every rank's tensor. All must have the same shape and be on the host.
  std::vector<torch::Tensor> AllGather(const torch::Tensor& tensor);
  // Runs `wait` as an activity that the watchdog times. Every wait for other ranks goes through
  // here.
  void Await(const char* collective, absl::FunctionRef<void()> wait);

  Rendezvous rendezvous_;
  std::string prefix_;  // Keeps a subgroup's keys in the store apart from those of other groups.
  torch::Device own_device_ = torch::kCPU;
  std::chrono::milliseconds timeout_ = {};
  Backend backend_ = Backend::kAuto;
  Watchdog* watchdog_ = nullptr;
  Activity unwatched_activity_;
  Activity* activity_ = &unwatched_activity_;
  IdleClock idle_clock_ = IdleClock(torch::kCPU);
  c10::intrusive_ptr<c10d::Backend> host_backend_;
  c10::intrusive_ptr<c10d::Backend> device_backend_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COLLECTIVES_COMMUNICATOR_H_
