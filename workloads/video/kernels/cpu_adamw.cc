#include "workloads/video/kernels/cpu_adamw.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/video/kernels/cpu_adamw.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Toward(Vector from, Vector to, float gain) {
  return hn::MulAdd(hn::Set(kFloats, gain), hn::Sub(to, from), from);
}

HWY_INLINE void StepLanes(const video::AdamSlot& slot, const video::AdamFactors& rule, int64_t i,
                          int64_t count) {
  const Vector gradient =
      hn::Mul(hn::LoadN(kFloats, slot.gradient + i, count), hn::Set(kFloats, rule.gradient_scale));
  const Vector first = Toward(hn::LoadN(kFloats, slot.first + i, count), gradient, rule.first_gain);
  const Vector second = Toward(hn::LoadN(kFloats, slot.second + i, count),
                               hn::Mul(gradient, gradient), rule.second_gain);
  const Vector direction =
      hn::Div(first, hn::Add(hn::Sqrt(second), hn::Set(kFloats, rule.epsilon)));
  const Vector weight = hn::NegMulAdd(
      hn::Set(kFloats, rule.stride), direction,
      hn::Mul(hn::LoadN(kFloats, slot.weight + i, count), hn::Set(kFloats, rule.kept)));
  const Vector average =
      Toward(hn::LoadN(kFloats, slot.average + i, count), weight, rule.average_gain);
  if (count < kLanes) {
    hn::StoreN(first, kFloats, slot.first + i, count);
    hn::StoreN(second, kFloats, slot.second + i, count);
    hn::StoreN(weight, kFloats, slot.weight + i, count);
    hn::StoreN(average, kFloats, slot.average + i, count);
  } else {  // A masked store is slow on some processors.
    hn::StoreU(first, kFloats, slot.first + i);
    hn::StoreU(second, kFloats, slot.second + i);
    hn::StoreU(weight, kFloats, slot.weight + i);
    hn::StoreU(average, kFloats, slot.average + i);
  }
}

void StepRange(video::AdamSlot slot, video::AdamFactors rule, int64_t begin, int64_t end) {
  for (; begin + kLanes <= end; begin += kLanes) StepLanes(slot, rule, begin, kLanes);
  StepLanes(slot, rule, begin, end - begin);
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(StepRange);

void StepAdam(const video::AdamSlot& slot, const video::AdamFactors& factors) {
  ParallelForChunks(slot.size, 1 << 15, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(StepRange)(slot, factors, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
