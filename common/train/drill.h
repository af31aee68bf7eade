#ifndef TRAINMARK_COMMON_TRAIN_DRILL_H_
#define TRAINMARK_COMMON_TRAIN_DRILL_H_

#include <chrono>
#include <optional>

#include "common/train/run.pb.h"
#include "torch/types.h"

namespace trainmark {

// A fault on request, so that a user can see it found. Nothing that is measured mentions it. On the
// other ranks, and without a drill, the methods do nothing.
class Drill {
 public:
  Drill(const ProbeConfig& config, int rank, torch::Device device)
      : kind_(rank == config.drill_rank() ? config.drill() : ProbeConfig::none), device_(device) {}

  // The pause before a round is no part of a step.
  void StartRound() { resumed_.reset(); }

  // These two make each step a quarter longer.
  void DelayInput();
  void DelayCompute();

  // Hangs or crashes.
  void Strike() const;

  // Flips the lowest bit of one of the values, which are on the host.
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

#endif  // TRAINMARK_COMMON_TRAIN_DRILL_H_
