// The CPU kernels for the element-wise work of one cross layer, x + x0 * (u + bias). See
// interaction.h.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_CROSS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_CROSS_H_

#include <cstdint>

namespace trainmark::cpu {

// The backward pass sums the gradient of the bias over strips of this many samples, so that the
// order of its additions does not depend on the number of threads.
inline constexpr int64_t kCrossStripSamples = 64;

// What both passes read. Here and below, every array that is passed as void* is [samples, width].
struct CrossFactors {
  int64_t samples;
  int64_t width;  // A multiple of 16.
  bool bfloat16;  // Whether the arrays passed as void* are bfloat16 rather than fp32.
  const void* x0;
  const void* u;
  const float* bias;  // [width]
};

struct CrossGradients {
  bool is_top;     // In the top layer, `grad_x0` is not yet initialized.
  bool is_bottom;  // In the bottom layer x is x0, so g is also added to `grad_x0`.
  const void* g;   // The gradient of the layer's output.
  void* grad_u;
  void* grad_x0;     // Accumulated over the layers.
  void* copy_of_g;   // May be null.
  float* bias_sums;  // [strips, width]. Each strip's sum of `grad_u` is added to its row.
};

void CrossForward(const CrossFactors& factors, const void* x, void* result);
void CrossBackward(const CrossFactors& factors, const CrossGradients& gradients);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_CROSS_H_
