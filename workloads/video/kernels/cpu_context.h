// The multithreaded CPU kernel of context.h.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_CONTEXT_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_CONTEXT_H_

#include "workloads/video/kernels/context_pass.h"

namespace trainmark::cpu {

// Runs the forward pass if `pass.modulated` is set, and otherwise the backward pass. `bfloat16`
// says whether the tensors that are passed as void pointers are bfloat16 or fp32.
void ModulateContext(const video::ContextPass& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_CONTEXT_H_
