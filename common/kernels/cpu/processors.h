// Identifies the processors on which our kernels have been measured to be faster than oneDNN's and
// MKL's.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_PROCESSORS_H_
#define TRAINMARK_COMMON_KERNELS_CPU_PROCESSORS_H_

#include "common/kernels/cpu/amx.h"

namespace trainmark::cpu {

inline bool IsAmdWithAvx2() { return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx2"); }

// Our convolution and attention have not been timed on Intel processors without AVX-512.
inline bool ConvolutionIsFaster() { return IsAmdWithAvx2() || __builtin_cpu_supports("avx512f"); }
inline bool AttentionIsFaster() { return ConvolutionIsFaster(); }

// On Intel processors without AMX, MKL's matrix products are faster than ours.
inline bool MatmulIsFaster() { return IsAmdWithAvx2() || amx::IsAvailable(); }

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_PROCESSORS_H_
