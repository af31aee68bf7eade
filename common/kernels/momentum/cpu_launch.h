// Runs the kernels of cpu.h on tensors, using multiple threads.

#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_LAUNCH_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_LAUNCH_H_

#include <span>

#include "common/kernels/momentum/momentum.h"

namespace trainmark {

// The CPU version of ApplyMomentum.
void ApplyMomentumOnCpu(std::span<const MomentumSlot> slots, const MomentumStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_LAUNCH_H_
