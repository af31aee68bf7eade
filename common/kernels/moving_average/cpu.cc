#include "common/kernels/moving_average/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/moving_average/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector Averaged(float gain, Vector value, Vector average) {
  return hn::MulAdd(hn::Set(kFloats, gain), hn::Sub(value, average), average);
}

void UpdateRange(int64_t size, float gain, const float* value, float* average) {
  int64_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    hn::StoreU(Averaged(gain, hn::LoadU(kFloats, value + i), hn::LoadU(kFloats, average + i)),
               kFloats, average + i);
  }
  const int64_t rest = size - i;
  hn::StoreN(
      Averaged(gain, hn::LoadN(kFloats, value + i, rest), hn::LoadN(kFloats, average + i, rest)),
      kFloats, average + i, rest);
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(UpdateRange);

void UpdateAverage(int64_t size, float gain, const float* value, float* average) {
  ParallelForChunks(size, 1 << 15, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(UpdateRange)(end - begin, gain, value + begin, average + begin);
  });
}

}  // namespace trainmark::cpu
#endif
