#include "common/kernels/adamw/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/adamw/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Lerp(Vector from, Vector to, float gain) {
  return hn::MulAdd(hn::Set(kFloats, gain), hn::Sub(to, from), from);
}

HWY_INLINE void StepLanes(const AdamSlot& slot, const AdamFactors& rule, int64_t i, int64_t count) {
  const Vector gradient =
      hn::Mul(hn::LoadN(kFloats, slot.gradient + i, count), hn::Set(kFloats, rule.gradient_scale));
  const Vector first_moment =
      Lerp(hn::LoadN(kFloats, slot.first_moment + i, count), gradient, rule.first_gain);
  const Vector second_moment = Lerp(hn::LoadN(kFloats, slot.second_moment + i, count),
                                    hn::Mul(gradient, gradient), rule.second_gain);
  const Vector direction =
      hn::Div(first_moment, hn::Add(hn::Sqrt(second_moment), hn::Set(kFloats, rule.epsilon)));
  const Vector weight = hn::NegMulAdd(
      hn::Set(kFloats, rule.step_size), direction,
      hn::Mul(hn::LoadN(kFloats, slot.weight + i, count), hn::Set(kFloats, rule.decay_factor)));
  if (count < kLanes) {
    hn::StoreN(first_moment, kFloats, slot.first_moment + i, count);
    hn::StoreN(second_moment, kFloats, slot.second_moment + i, count);
    hn::StoreN(weight, kFloats, slot.weight + i, count);

  } else {  // A masked store is slow on some processors.
    hn::StoreU(first_moment, kFloats, slot.first_moment + i);
    hn::StoreU(second_moment, kFloats, slot.second_moment + i);
    hn::StoreU(weight, kFloats, slot.weight + i);
  }
}

void StepRange(AdamSlot slot, AdamFactors rule, int64_t begin, int64_t end) {
  for (; begin + kLanes <= end; begin += kLanes) StepLanes(slot, rule, begin, kLanes);
  StepLanes(slot, rule, begin, end - begin);
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(StepRange);

void StepAdam(const AdamSlot& slot, const AdamFactors& factors) {
  ParallelForChunks(slot.size, 1 << 15, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(StepRange)(slot, factors, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
