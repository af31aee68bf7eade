#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_

#include <span>

#include "common/kernels/momentum.h"

namespace trainmark {

// ApplyMomentum by the kernels of gpu/momentum.h.
void ApplyMomentumOnGpu(std::span<const MomentumSlot> slots, const MomentumStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_
