// The vectorised CPU kernel of rope.h. Half a head's width is a multiple of 16.

#ifndef TRAINMARK_COMMON_KERNELS_ROPE_CPU_H_
#define TRAINMARK_COMMON_KERNELS_ROPE_CPU_H_

#include "common/kernels/rope/pass.h"

namespace trainmark::cpu {

void Rope(const RopePass& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ROPE_CPU_H_
