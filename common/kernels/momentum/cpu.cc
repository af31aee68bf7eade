#include "common/kernels/momentum/cpu.h"

#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/momentum/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// The compiler vectorises these loops, once for each instruction set.

void StepWithMomentum(MomentumFactors factors, int64_t size, const float* HWY_RESTRICT gradient,
                      float* HWY_RESTRICT velocity, float* HWY_RESTRICT weight) {
  for (int64_t i = 0; i < size; ++i) {
    const float direction = factors.gradient_scale * gradient[i] + factors.weight_decay * weight[i];
    velocity[i] = factors.momentum * velocity[i] + factors.gain * direction;
    weight[i] -= factors.rate * velocity[i];
  }
}

float SumOfSquares(int64_t size, const float* values) {
#pragma clang fp reassociate(on)
  float sum = 0;
  for (int64_t i = 0; i < size; ++i) sum += values[i] * values[i];
  return sum;
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(StepWithMomentum);
HWY_EXPORT(SumOfSquares);

void StepWithMomentum(const MomentumFactors& factors, int64_t size, const float* gradient,
                      float* velocity, float* weight) {
  HWY_DYNAMIC_DISPATCH(StepWithMomentum)(factors, size, gradient, velocity, weight);
}

float SumOfSquares(int64_t size, const float* values) {
  return HWY_DYNAMIC_DISPATCH(SumOfSquares)(size, values);
}

}  // namespace trainmark::cpu
#endif
