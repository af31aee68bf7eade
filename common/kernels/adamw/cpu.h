// AdamW on a CPU. adamw.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_ADAMW_CPU_H_
#define TRAINMARK_COMMON_KERNELS_ADAMW_CPU_H_

#include "common/kernels/adamw/slot.h"

namespace trainmark::cpu {

// Updates one parameter, using multiple threads.
void StepAdam(const AdamSlot& slot, const AdamFactors& factors);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ADAMW_CPU_H_
