#include "common/kernels/gelu/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/gelu/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"
#include "hwy/contrib/math/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// The tanh form is x * sigmoid(x * (a + b * x^2)), which takes one exponential.
void GeluRange(GeluPass pass, int64_t begin, int64_t end) {
  const Vector one = hn::Set(kFloats, 1);
  const Vector a = hn::Set(kFloats, 1.5957691216f);  // 2 * sqrt(2 / pi)
  const Vector b = hn::Mul(a, hn::Set(kFloats, 0.044715f));
  for (int64_t i = begin; i < end; i += kLanes) {
    const Vector x = Load(pass.bfloat16, pass.x, i);
    const Vector cubic = hn::Mul(b, hn::Mul(x, x));
    const Vector power = hn::Min(hn::Neg(hn::Mul(x, hn::Add(a, cubic))), hn::Set(kFloats, 60));
    const Vector sigmoid = hn::Div(one, hn::Add(one, hn::Exp(kFloats, power)));
    Vector result = hn::Mul(x, sigmoid);
    if (pass.gradient != nullptr) {
      const Vector inner =
          hn::Mul(hn::Sub(one, sigmoid), hn::MulAdd(hn::Set(kFloats, 3), cubic, a));
      result = hn::Mul(hn::MulAdd(result, inner, sigmoid), Load(pass.bfloat16, pass.gradient, i));
    }
    Store(pass.bfloat16, result, pass.result, i);
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(GeluRange);

void Gelu(const GeluPass& pass) {
  ParallelForChunks(pass.size, 1 << 15, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(GeluRange)(pass, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
