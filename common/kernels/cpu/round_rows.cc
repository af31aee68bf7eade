#include "common/kernels/cpu/round_rows.h"

#include "common/kernels/cpu/amx.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/cpu/round_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result, int64_t stride) {
  constexpr hn::Rebind<hwy::bfloat16_t, decltype(kFloats)> kNarrow;
  for (int64_t row = 0; row < rows; ++row, sums += width, result += stride) {
    int64_t i = 0;
    for (; i + kLanes <= width; i += kLanes) {
      Store(/*bfloat16=*/true, hn::LoadU(kFloats, sums + i), result, i);
    }
    if (i < width) {
      hn::StoreN(hn::DemoteTo(kNarrow, hn::LoadN(kFloats, sums + i, width - i)), kNarrow,
                 reinterpret_cast<hwy::bfloat16_t*>(result) + i, width - i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(RoundRows);

void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result, int64_t stride) {
  if (UsesAmx()) return amx::RoundRows(sums, rows, width, result, stride);
  HWY_DYNAMIC_DISPATCH(RoundRows)(sums, rows, width, result, stride);
}

}  // namespace trainmark::cpu
#endif
