// The multithreaded CPU kernels of adaptive_norm.h. `bfloat16` says whether the tensors that are
// passed as void pointers are bfloat16 or fp32.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAPTIVE_NORM_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAPTIVE_NORM_H_

#include "workloads/video/kernels/norm_passes.h"

namespace trainmark::cpu {

// A token's width must be a multiple of this.
inline constexpr int kTokenWidthUnit = 16;

// The number of tokens in each partial sum of NormBackward::totals.
inline constexpr int kTokensInPart = 32;

void ModulateTokens(const video::NormForward& pass, bool bfloat16);
void ModulateTokensBackward(const video::NormBackward& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_ADAPTIVE_NORM_H_
