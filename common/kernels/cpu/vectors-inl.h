// Types, loads and stores that the vectorised CPU kernels share. Highway includes this header once
// for each instruction set.

#if defined(TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#undef TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#else
#define TRAINMARK_COMMON_KERNELS_CPU_VECTORS_INL_H_
#endif

#include <cstdint>
#include <numbers>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
inline constexpr int64_t kPanelWidth = 2 * kLanes;
using Vector = hn::Vec<decltype(kFloats)>;

// The loads and stores below take an array of either float or bfloat16. The branch always goes the
// same way, so its cost is negligible next to the memory access.

HWY_INLINE Vector Load(bool bfloat16, const void* array, int64_t index) {
  if (!bfloat16) return hn::LoadU(kFloats, static_cast<const float*>(array) + index);
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  return hn::PromoteTo(kFloats,
                       hn::LoadU(kNarrow, static_cast<const hwy::bfloat16_t*>(array) + index));
}

// Also prefetches the element at `index + ahead`. The hardware prefetcher falls behind when several
// arrays or rows are read in turn.
HWY_INLINE Vector LoadAndPrefetch(bool bfloat16, const void* array, int64_t index, int64_t ahead) {
  __builtin_prefetch(static_cast<const char*>(array) + (index + ahead) * (bfloat16 ? 2 : 4));
  return Load(bfloat16, array, index);
}

HWY_INLINE void Store(bool bfloat16, Vector value, void* array, int64_t index) {
  if (!bfloat16) return hn::StoreU(value, kFloats, static_cast<float*>(array) + index);
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  hn::StoreU(hn::DemoteTo(kNarrow, value), kNarrow, static_cast<hwy::bfloat16_t*>(array) + index);
}

// Returns exp(x) for x up to about 0. Highway's Exp is slower, and would turn a NaN into 0.
HWY_INLINE Vector Exp(Vector x) {
  const auto all = [](float value) HWY_ATTR { return hn::Set(kFloats, value); };
  // Write x as n * ln 2 + r. Adding `rounder` rounds n to an integer, and leaves the biased
  // exponent of 2^n in the low bits.
  const Vector rounder = all(0x1.8p23f + 127);
  const Vector rounded = hn::MulAdd(x, all(std::numbers::log2e_v<float>), rounder);
  const Vector r = hn::NegMulAdd(hn::Sub(rounded, rounder), all(std::numbers::ln2_v<float>), x);
  Vector series = all(1.0f / 720);
  for (const float term : {1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f, 1.0f}) {
    series = hn::MulAdd(series, r, all(term));
  }
  const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::ScalableTag<uint32_t>(), rounded));
  // Smaller results would soon give subnormal products, which are slow.
  return hn::IfThenZeroElse(hn::Lt(x, all(-60)), hn::Mul(series, hn::BitCast(kFloats, power)));
}

}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
