// What the kernels' vector code shares. Highway includes it once for each instruction set.

#if defined(TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#undef TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#else
#define TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
inline constexpr int64_t kPanelWidth = 2 * kLanes;
using Vector = hn::Vec<decltype(kFloats)>;

// These take an array of float or of bfloat16. A branch that always goes one way costs nothing
// beside the wait for memory.

HWY_INLINE Vector Load(bool bfloat16, const void* array, int64_t index) {
  if (!bfloat16) return hn::LoadU(kFloats, static_cast<const float*>(array) + index);
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  return hn::PromoteTo(kFloats,
                       hn::LoadU(kNarrow, static_cast<const hwy::bfloat16_t*>(array) + index));
}

// Also asks for what lies `ahead` values on. The processor's own prefetcher falls behind when
// several arrays or rows are read in turn.
HWY_INLINE Vector LoadAndPrefetch(bool bfloat16, const void* array, int64_t index, int64_t ahead) {
  __builtin_prefetch(static_cast<const char*>(array) + (index + ahead) * (bfloat16 ? 2 : 4));
  return Load(bfloat16, array, index);
}

HWY_INLINE void Store(bool bfloat16, Vector value, void* array, int64_t index) {
  if (!bfloat16) return hn::StoreU(value, kFloats, static_cast<float*>(array) + index);
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  hn::StoreU(hn::DemoteTo(kNarrow, value), kNarrow, static_cast<hwy::bfloat16_t*>(array) + index);
}

}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
