#include "common/kernels/cpu/store_rows.h"

#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/cpu/store_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void StoreRows(const float* sums, int64_t rows, int64_t width, const float* bias,
               SampleRows result) {
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  for (int64_t row = 0; row < rows; ++row, sums += width) {
    for (int64_t i = 0, to = row * result.stride; i < width; i += kLanes, to += kLanes) {
      Vector sum = hn::LoadN(kFloats, sums + i, width - i);
      if (bias != nullptr) sum = hn::Add(sum, hn::LoadN(kFloats, bias + i, width - i));
      if (i + kLanes <= width) {
        Store(result.bfloat16, sum, result.data, to);
      } else if (result.bfloat16) {
        hn::StoreN(hn::DemoteTo(kNarrow, sum), kNarrow,
                   static_cast<hwy::bfloat16_t*>(result.data) + to, width - i);
      } else {
        hn::StoreN(sum, kFloats, static_cast<float*>(result.data) + to, width - i);
      }
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(StoreRows);

void StoreRows(const float* sums, int64_t rows, int64_t width, const float* bias,
               const SampleRows& result) {
  HWY_DYNAMIC_DISPATCH(StoreRows)(sums, rows, width, bias, result);
}

}  // namespace trainmark::cpu
#endif
