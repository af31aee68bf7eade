// Selects the instruction sets that each kernel is compiled for: AVX-512 with and without bfloat16,
// AVX2 and the baseline. Highway picks the best one that the processor has when a kernel is first
// called. Include this header before any of Highway's.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_TARGETS_H_
#define TRAINMARK_COMMON_KERNELS_CPU_TARGETS_H_

#include "hwy/detect_compiler_arch.h"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_SPR | HWY_AVX10_2)

#endif  // TRAINMARK_COMMON_KERNELS_CPU_TARGETS_H_
