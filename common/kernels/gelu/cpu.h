// The CPU kernel for GELU and its gradient.

#ifndef TRAINMARK_COMMON_KERNELS_GELU_CPU_H_
#define TRAINMARK_COMMON_KERNELS_GELU_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

// GeluPass::size must be a multiple of this.
inline constexpr int kGeluUnit = 16;

struct GeluPass {
  int64_t size;
  bool bfloat16;  // Whether all three arrays are bfloat16 rather than fp32.
  const void* x;
  // If null, the result is gelu(x). Otherwise the result is gradient * gelu'(x).
  const void* gradient;
  void* result;
};

// Uses multiple threads.
void Gelu(const GeluPass& pass);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_GELU_CPU_H_
