// Single-threaded passes over a run of parameters, for SGD and LARS.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_MOMENTUM_H_
#define TRAINMARK_COMMON_KERNELS_CPU_MOMENTUM_H_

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

// Sums in floats, so keep a run to some thousands of values.
float SumOfSquares(int64_t size, const float* values);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_MOMENTUM_H_
