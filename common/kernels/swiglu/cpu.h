// The vectorised CPU kernel of swiglu.h. The width is a multiple of 16.

#ifndef TRAINMARK_COMMON_KERNELS_SWIGLU_CPU_H_
#define TRAINMARK_COMMON_KERNELS_SWIGLU_CPU_H_

#include "common/kernels/swiglu/pass.h"

namespace trainmark::cpu {

void SwiGlu(const SwiGluPass& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_SWIGLU_CPU_H_
