// The vectorised CPU kernels of rms_norm.h. The width is a multiple of 16.

#ifndef TRAINMARK_COMMON_KERNELS_RMS_NORM_CPU_H_
#define TRAINMARK_COMMON_KERNELS_RMS_NORM_CPU_H_

#include "common/kernels/rms_norm/passes.h"

namespace trainmark::cpu {

inline constexpr int kRmsNormStrip = 64;  // The tokens in a strip.

void RmsNorm(const RmsNormForward& pass, bool bfloat16);
void RmsNorm(const RmsNormBackward& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_RMS_NORM_CPU_H_
