// The inner loop of SGD and Adagrad, for kernels that Highway compiles once for each instruction
// set.

#if defined(TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_INL_H_
#undef TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_INL_H_
#else
#define TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_INL_H_
#endif

#include "common/kernels/adagrad/cpu.h"
#include "common/kernels/cpu/vectors-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {

// Updates the weights at index `i`. `floats` is the Highway tag of either a whole vector or a
// single lane.
template <typename Tag>
HWY_INLINE void StepLanes(Tag floats, AdagradRule rule, int64_t i, const float* gradient,
                          float* weight, float* squares) {
  auto change = hn::Mul(hn::LoadU(floats, gradient + i), hn::Set(floats, rule.gradient_scale));
  if (squares != nullptr) {
    const auto total = hn::MulAdd(change, change, hn::LoadU(floats, squares + i));
    hn::StoreU(total, floats, squares + i);
    change = hn::Div(change, hn::Add(hn::Sqrt(total), hn::Set(floats, rule.epsilon)));
  }
  hn::StoreU(hn::NegMulAdd(hn::Set(floats, rule.rate), change, hn::LoadU(floats, weight + i)),
             floats, weight + i);
}

inline void StepWeights(AdagradRule rule, int64_t size, const float* gradient, float* weight,
                        float* squares) {
  int64_t i = 0;
  for (; i + kLanes <= size; i += kLanes) StepLanes(kFloats, rule, i, gradient, weight, squares);
  for (; i < size; ++i) StepLanes(hn::CappedTag<float, 1>(), rule, i, gradient, weight, squares);
}

}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
