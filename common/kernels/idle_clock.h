#ifndef TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_H_
#define TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Adds up how long a device stands still between Start and Stop. A GPU reads its own clock in the
// current stream, so a wait of the host does not count while the GPU has work queued, and a wait of
// the stream does. Unlike CUDA events, this can be part of a graph. It never waits for the device.
class IdleClock {
 public:
  explicit IdleClock(torch::Device device)
      : total_(torch::zeros({}, torch::dtype(torch::kLong).device(device))) {}

  void Start() { Add(-1); }
  void Stop() { Add(1); }

  // The total of a stopped clock in nanoseconds: an int64 scalar on the device.
  torch::Tensor Read() const { return total_.clone(); }

 private:
  void Add(int64_t sign);

  torch::Tensor total_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_H_
