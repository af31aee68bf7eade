#include "common/kernels/rope/cpu.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/rope/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void RotateToken(RopePass pass, bool bfloat16, int64_t token) {
  const int half = pass.width / 2;
  const float* rotation = pass.rotations + token % pass.length * pass.width;
  const Vector direction = hn::Set(kFloats, pass.backward ? -1 : 1);
  for (int head = 0; head < pass.heads(); ++head) {
    const RopePass::Route route = pass.RouteOf(token, head);
    for (int i = 0; i < half; i += kLanes) {
      const Vector x = Load(bfloat16, route.from, route.from_index + i);
      const Vector y = Load(bfloat16, route.from, route.from_index + half + i);
      const Vector cos = hn::LoadU(kFloats, rotation + i);
      const Vector sin = hn::Mul(hn::LoadU(kFloats, rotation + half + i), direction);
      Store(bfloat16, route.rotates ? hn::NegMulAdd(y, sin, hn::Mul(x, cos)) : x, route.to,
            route.to_index + i);
      Store(bfloat16, route.rotates ? hn::MulAdd(x, sin, hn::Mul(y, cos)) : y, route.to,
            route.to_index + half + i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(RotateToken);

void Rope(const RopePass& pass, bool bfloat16) {
  ParallelForChunks(pass.tokens, 64, [&](int64_t begin, int64_t end) {
    for (int64_t token = begin; token < end; ++token) {
      HWY_DYNAMIC_DISPATCH(RotateToken)(pass, bfloat16, token);
    }
  });
}

}  // namespace trainmark::cpu
#endif
