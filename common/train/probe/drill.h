// Fault injection for `probe`, so that a user can watch `trainmark accept` detect a known fault.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_

#include <chrono>
#include <optional>

#include "common/train/run/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// Injects the fault probe.drill on the rank probe.drill_rank. The measurements do not mention the
// drill, so it must be detected like a real fault. On other ranks, and without a drill, the methods
// do nothing.
class Drill {
 public:
  Drill(const ProbeConfig& config, int rank, torch::Device device)
      : kind_(rank == config.drill_rank() ? config.drill() : ProbeConfig::none), device_(device) {}

  // Keeps the pause before a round from being counted as part of a step.
  void StartRound() { resumed_.reset(); }

  // The drills slow_input and slow_compute. Each makes a step 25% longer.
  void DelayInput();
  void DelayCompute();

  // The drills hang and crash.
  void HangOrCrash() const;

  // The drill corrupt. Flips the lowest bit of the first element of `bytes`, a uint8 host tensor.
  void Corrupt(const torch::Tensor& bytes) const;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point EndOfDelay();

  const ProbeConfig::Drill kind_;
  const torch::Device device_;
  std::optional<Clock::time_point> resumed_;
  Clock::duration delay_ = {};
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_DRILL_H_
