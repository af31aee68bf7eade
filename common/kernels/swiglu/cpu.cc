#include "common/kernels/swiglu/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/swiglu/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void GateTokens(SwiGluPass pass, bool bfloat16, int64_t begin, int64_t end) {
  const Vector one = hn::Set(kFloats, 1);
  for (int64_t token = begin; token < end; ++token) {
    for (int i = 0; i < pass.width; i += kLanes) {
      const int64_t narrow = token * pass.width + i;
      const int64_t wide = narrow + token * pass.width;
      const Vector gate = Load(bfloat16, pass.gate_up, wide);
      const Vector up = Load(bfloat16, pass.gate_up, wide + pass.width);
      // exp(-|gate|) cannot overflow.
      const Vector small = Exp(hn::Neg(hn::Abs(gate)));
      const Vector sigmoid =
          hn::Div(hn::IfThenElse(hn::IsNegative(gate), small, one), hn::Add(one, small));
      const Vector silu = hn::Mul(gate, sigmoid);
      if (pass.gradient == nullptr) {
        Store(bfloat16, hn::Mul(silu, up), pass.result, narrow);
        continue;
      }
      const Vector gradient = Load(bfloat16, pass.gradient, narrow);
      const Vector slope = hn::MulAdd(silu, hn::Sub(one, sigmoid), sigmoid);
      Store(bfloat16, hn::Mul(hn::Mul(gradient, up), slope), pass.result, wide);
      Store(bfloat16, hn::Mul(gradient, silu), pass.result, wide + pass.width);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(GateTokens);

void SwiGlu(const SwiGluPass& pass, bool bfloat16) {
  ParallelForChunks(pass.tokens, 32, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(GateTokens)(pass, bfloat16, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
