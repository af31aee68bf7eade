#ifndef TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_
#define TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/distributed/launch.h"
#include "common/samplers/shard.h"
#include "torch/types.h"

namespace c10d {
class Backend;
class Work;
}  // namespace c10d

namespace trainmark {

// What carries tensors that are on a GPU. Those on the host always go by Gloo.
enum class Backend {
  kAuto,  // NCCL; and a single rank forms no group, so its collectives cost nothing.
  kGloo,  // Through the host. Ranks may then share a GPU.
  kNccl,
};

// Collective operations over all ranks. Every rank must make the same calls in the same order. When
// a rank has died or the timeout passes, Gloo throws, as LibTorch does, and NCCL ends the process.
// The timeout does not cover NCCL's collectives within a Graph.
class Communicator {
 public:
  // For a single rank.
  Communicator();
  // Waits for the other ranks. Listens on loopback only.
  Communicator(const Rank& rank, torch::Device device, std::chrono::milliseconds timeout,
               Backend backend = Backend::kAuto);
  ~Communicator();

  Shard shard() const { return shard_; }
  bool is_leader() const { return shard_.rank == 0; }
  // Whether a Graph can hold collectives on tensors of this device.
  bool CanBeCaptured(torch::Device device) const { return device.is_cpu() || !host_ || device_; }

  // These work in place, on dense tensors.
  void Sum(const torch::Tensor& tensor);
  void Broadcast(const torch::Tensor& tensor, int from_rank = 0);

  // Starts a sum that goes on in the background until FinishSums.
  void StartSum(const torch::Tensor& tensor);
  void FinishSums();

  std::string Broadcast(std::string bytes, int from_rank = 0);
  // Every rank's `bytes`, in order of rank.
  std::vector<std::string> Gather(const std::string& bytes);
  // Gives every rank the leader's value, or its error.
  absl::StatusOr<std::string> ShareFromLeader(const absl::StatusOr<std::string>& result);

  void Barrier();

 private:
  c10d::Backend& BackendFor(const torch::Tensor& tensor);

  Shard shard_;
  c10::intrusive_ptr<c10d::Backend> host_;
  c10::intrusive_ptr<c10d::Backend> device_;
  std::vector<c10::intrusive_ptr<c10d::Work>> pending_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_COMMUNICATOR_H_
