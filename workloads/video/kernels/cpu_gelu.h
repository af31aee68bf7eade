#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_GELU_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_GELU_H_

#include <cstdint>

namespace trainmark::cpu {

// The number of values is a multiple of this.
inline constexpr int kGeluUnit = 16;

struct GeluPass {
  int64_t size;
  bool bfloat16;  // The type of all three arrays, or else fp32.
  const void* x;
  const void* gradient;  // If null, the result is gelu(x); or else this times its slope.
  void* result;
};

// Threaded.
void Gelu(const GeluPass& pass);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_GELU_H_
