// The CPU kernel of BiasAddRelu.

#ifndef TRAINMARK_COMMON_KERNELS_BIAS_RELU_CPU_H_
#define TRAINMARK_COMMON_KERNELS_BIAS_RELU_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

inline constexpr int64_t kBiasChannelUnit = 16;

// `x` and `residual` have a row of channels for each pixel.
struct BiasAddReluPass {
  int64_t channels;  // A multiple of kBiasChannelUnit.
  bool bfloat16;
  void* x;
  const float* bias;
  const void* residual;  // May be null.
  bool relu;
};

// Overwrites the pixels [begin, end) of x, on this thread.
void BiasAddRelu(const BiasAddReluPass& pass, int64_t begin, int64_t end);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_BIAS_RELU_CPU_H_
