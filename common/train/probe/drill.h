// Fault injection for `probe`, so that a user can watch `trainmark accept` detect a known fault.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <vector>

#include "common/distributed/collectives/bandwidth.h"
#include "common/train/run/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// Injects the fault probe.drill on the rank probe.drill_rank. The measurements do not mention the
// drill, so it must be detected like a real fault. On other ranks, and without a drill, the methods
// do nothing.
class Drill {
 public:
  // The drill `contended` keeps this rank's cores busy for as long as the object lives.
  Drill(const ProbeConfig& config, int rank, torch::Device device);
  Drill(const Drill&) = delete;
  Drill& operator=(const Drill&) = delete;
  ~Drill();

  // Keeps the pause before a round from being counted as part of a step.
  void StartRound() { resumed_.reset(); }

  // Tells the drills of a burn-in how much of it is done, from 0 to 1, and how many checks.
  void SetBurnInProgress(double share_done, int checks);

  // The drills slow_input, slow_compute and late_slowdown. Each makes a step 25% longer.
  void DelayInput();
  void DelayCompute();

  // The drill slow_device. Stretches work that has taken `seconds` to four times that.
  void DelayDevice(double seconds) const;

  // The drills hang and crash.
  void HangOrCrash() const;

  // The drills corrupt and rare_corruption. Flips the lowest bit of the first element of `bytes`, a
  // uint8 host tensor.
  void Corrupt(const torch::Tensor& bytes) const;

  // The drills slow_link and corrupt_link. They strike the link to the first `peer` that this is
  // called with, and return null for any other.
  TransferFault FaultOfLinkTo(int peer);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point EndOfDelay();

  const ProbeConfig::Drill kind_;
  const torch::Device device_;
  bool is_slow_;
  bool is_corrupt_;
  std::optional<Clock::time_point> resumed_;
  Clock::duration delay_ = {};
  std::optional<int> faulty_peer_;
  std::vector<pid_t> busy_processes_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_
