#ifndef TRAINMARK_COMMON_TRAIN_LOOP_STEP_TIMER_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_STEP_TIMER_H_

#include <optional>
#include <vector>

#include "common/device/stopwatch.h"
#include "common/distributed/collectives/communicator.h"
#include "common/kernels/idle_clock/idle_clock.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/logging/stragglers.h"
#include "torch/types.h"

namespace trainmark {

// Times one rank's training steps, and splits each into waiting for input, computing, and waiting
// in collectives. The total is the same on every rank, since all wait for the slowest, so only the
// split reveals a slow rank. A wait counts only while it leaves the device idle.
class StepTimer {
 public:
  StepTimer(torch::Device device, const Communicator& communicator, int64_t global_batch_size)
      : device_(device),
        communicator_(communicator),
        global_batch_size_(global_batch_size),
        input_(device) {}

  // Call these three in order for each step. The time between a Drain and the next StartStep, such
  // as that of an evaluation, is not counted.
  void StartStep();
  void InputArrived();
  void EndStep();

  // Waits for the device. Adds the times of each step since the last call to `meters`, under the
  // names that Pace::times uses, and returns their means.
  Pace Drain(Meters& meters);

 private:
  void ReadClocks();

  const torch::Device device_;
  const Communicator& communicator_;
  const int64_t global_batch_size_;
  IdleClock input_;
  std::optional<Stopwatch> stopwatch_;
  // Pairs of running totals in nanoseconds, read before the first step and after each step: the
  // wait for input, and the wait in collectives.
  std::vector<torch::Tensor> readings_;
};

// Converts Pace::times to a StepSplit.
StepSplit SplitOf(const Metrics& times);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_STEP_TIMER_H_
