// The moving average on a CPU's threads.

#ifndef TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_CPU_H_
#define TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

// average[i] += gain * (value[i] - average[i]) for each i below `size`.
void UpdateAverage(int64_t size, float gain, const float* value, float* average);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_CPU_H_
