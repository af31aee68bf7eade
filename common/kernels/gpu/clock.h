#ifndef TRAINMARK_COMMON_KERNELS_GPU_CLOCK_H_
#define TRAINMARK_COMMON_KERNELS_GPU_CLOCK_H_

#include <chrono>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::gpu {

// On the clock of the device that calls it.
TM_DEVICE int64_t Nanoseconds() {
#ifdef __CUDACC__
  int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
#endif
}

// One block. Adds the time to a total, or takes it off.
struct AddTime {
  TM_DEVICE void Run(Place place) const {
    if (place.thread == 0) *total += sign * Nanoseconds();
  }

  int64_t sign;
  int64_t* total;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_CLOCK_H_
