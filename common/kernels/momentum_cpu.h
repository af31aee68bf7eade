#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_

#include <span>

#include "common/kernels/momentum.h"

namespace trainmark {

// ApplyMomentum by the kernels of cpu/momentum.h.
void ApplyMomentumOnCpu(std::span<const MomentumSlot> slots, const MomentumStep& step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_
