#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAMW_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAMW_H_

#include "workloads/video/kernels/adamw_rule.h"

namespace trainmark::cpu {

// Threaded.
void StepAdam(const video::AdamSlot& slot, const video::AdamFactors& factors);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAMW_H_
