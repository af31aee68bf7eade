#ifndef TRAINMARK_COMMON_TRAIN_STEP_TIMER_H_
#define TRAINMARK_COMMON_TRAIN_STEP_TIMER_H_

#include <optional>
#include <vector>

#include "common/device/stopwatch.h"
#include "common/distributed/communicator.h"
#include "common/kernels/idle_clock.h"
#include "common/logging/meter.h"
#include "common/logging/progress_line.h"
#include "common/logging/stragglers.h"
#include "torch/types.h"

namespace trainmark {

// Times one rank's training steps. A step takes as long on every rank, since all wait for the
// slowest; what tells them apart is how much of it is their own work. A wait counts for as long as
// it leaves the device idle.
class StepTimer {
 public:
  StepTimer(torch::Device device, const Communicator& communicator, int64_t global_batch_size)
      : device_(device),
        communicator_(communicator),
        global_batch_size_(global_batch_size),
        input_(device) {}

  // Time before the first StartStep after a Drain, such as that of an evaluation, does not count.
  void StartStep();
  void InputArrived();
  void EndStep();

  // Waits for the device. Adds each step since the last call to `meters`, under the names of a
  // Pace's times, and returns their means.
  Pace Drain(Meters& meters);

 private:
  void ReadClocks();

  const torch::Device device_;
  const Communicator& communicator_;
  const int64_t global_batch_size_;
  IdleClock input_;
  std::optional<Stopwatch> stopwatch_;
  // Before the first step and after each: the total wait for input, and that in collectives.
  std::vector<torch::Tensor> readings_;
};

// From the times of a Pace.
StepSplit SplitOf(const Metrics& times);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_STEP_TIMER_H_
