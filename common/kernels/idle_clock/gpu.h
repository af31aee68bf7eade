// The GPU kernel of IdleClock.

#ifndef TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_GPU_H_
#define TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_GPU_H_

#include <chrono>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::gpu {

// Returns the time on the clock of the calling device.
TM_DEVICE int64_t Nanoseconds() {
#ifdef __CUDACC__
  int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
#endif
}

// Adds the current time to `total` if `sign` is 1, and subtracts it if `sign` is -1. Launch it with
// one block.
struct AddTime {
  TM_DEVICE void Run(ThreadIndex place) const {
    if (place.thread == 0) *total += sign * Nanoseconds();
  }

  int64_t sign;
  int64_t* total;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_IDLE_CLOCK_GPU_H_
