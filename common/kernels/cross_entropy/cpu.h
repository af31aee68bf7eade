// The vectorised CPU kernel of CrossEntropyInPlace. The vocabulary is a multiple of 16.

#ifndef TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CPU_H_
#define TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CPU_H_

#include "common/kernels/cross_entropy/pass.h"

namespace trainmark::cpu {

void CrossEntropy(const CrossEntropyPass& pass, bool bfloat16);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_CPU_H_
