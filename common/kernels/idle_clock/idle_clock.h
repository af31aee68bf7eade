// Measures how long a device is idle, for example while it waits for a collective.

#ifndef TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_IDLE_CLOCK_H_
#define TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_IDLE_CLOCK_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Accumulates the time between each Start and Stop, as the device sees it. A GPU reads its own
// clock in the current stream. Time that the stream spends waiting therefore counts, but time that
// the host spends waiting does not count while the GPU still has work queued. Unlike CUDA events,
// the clock can be captured in a graph. No method waits for the device.
class IdleClock {
 public:
  explicit IdleClock(torch::Device device)
      : total_(torch::zeros({}, torch::dtype(torch::kLong).device(device))) {}

  void Start() { Add(-1); }
  void Stop() { Add(1); }

  // Returns the total in nanoseconds, as an int64 scalar on the device. The clock must be stopped.
  torch::Tensor Read() const { return total_.clone(); }

 private:
  void Add(int64_t sign);

  torch::Tensor total_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_IDLE_CLOCK_H_
