#include "common/kernels/dropout/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/dropout/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void DropRows(DropoutPass pass, bool bfloat16, int64_t begin, int64_t end) {
  constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
  const auto all = [&](uint32_t value) HWY_ATTR { return hn::Set(kWords, value); };
  for (int64_t row = begin; row < end; ++row) {
    const uint32_t first = MixBits(pass.keys[row] ^ pass.salt);
    for (int i = 0; i < pass.width; i += kLanes) {
      // MixBits, for each lane.
      auto bits = hn::Iota(kWords, first + i);
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), all(kFirstMultiplier));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), all(kSecondMultiplier));
      bits = hn::Xor(bits, hn::ShiftRight<15>(bits));
      const auto dropped = hn::RebindMask(kFloats, hn::Lt(bits, all(pass.threshold)));
      const Vector factor = hn::IfThenZeroElse(dropped, hn::Set(kFloats, pass.factor));
      const int64_t index = row * pass.width + i;
      Store(bfloat16, hn::Mul(Load(bfloat16, pass.input, index), factor), pass.output, index);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(DropRows);

void Dropout(const DropoutPass& pass, bool bfloat16) {
  ParallelForChunks(pass.rows, 32, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(DropRows)(pass, bfloat16, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
