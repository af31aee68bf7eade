// Single-threaded passes over a contiguous range of parameter values, for SGD and LARS.

#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

// With d = gradient_scale * gradient + weight_decay * weight:
//   velocity = momentum * velocity + gain * d
//   weight -= rate * velocity
struct MomentumFactors {
  float gradient_scale;
  float weight_decay;
  float momentum;
  float gain;
  float rate;
};

void StepWithMomentum(const MomentumFactors& factors, int64_t size, const float* gradient,
                      float* velocity, float* weight);

// The sum is accumulated in floats, so keep `size` to some thousands of values.
float SumOfSquares(int64_t size, const float* values);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_CPU_H_
