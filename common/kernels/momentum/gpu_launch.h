// Launches the kernels of gpu.h on tensors.

#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_LAUNCH_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_LAUNCH_H_

#include <span>

#include "common/kernels/momentum/momentum.h"

namespace trainmark {

// The GPU version of ApplyMomentum.
void ApplyMomentumOnGpu(std::span<const MomentumSlot> slots, const MomentumStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_LAUNCH_H_
