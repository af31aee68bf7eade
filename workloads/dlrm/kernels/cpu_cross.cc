#include "workloads/dlrm/kernels/cpu_cross.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/dlrm/kernels/cpu_cross.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void ForwardStrip(CrossFactors in, const void* x, void* result, int64_t begin, int64_t end) {
  for (int64_t sample = begin; sample < end; ++sample) {
    for (int64_t column = 0; column < in.width; column += kLanes) {
      const int64_t i = sample * in.width + column;
      const Vector u = hn::Add(Load(in.bfloat16, in.u, i), hn::LoadU(kFloats, in.bias + column));
      Store(in.bfloat16, hn::MulAdd(Load(in.bfloat16, in.x0, i), u, Load(in.bfloat16, x, i)),
            result, i);
    }
  }
}

void BackwardStrip(CrossFactors in, CrossGradients out, int64_t begin, int64_t end) {
  float* sums = out.bias_sums + begin / kCrossStripSamples * in.width;
  for (int64_t sample = begin; sample < end; ++sample) {
    for (int64_t column = 0; column < in.width; column += kLanes) {
      const int64_t i = sample * in.width + column;
      const Vector g = Load(in.bfloat16, out.g, i);
      const Vector u = hn::Add(Load(in.bfloat16, in.u, i), hn::LoadU(kFloats, in.bias + column));
      const Vector grad_u = hn::Mul(g, Load(in.bfloat16, in.x0, i));
      Vector so_far = out.is_top ? hn::Zero(kFloats) : Load(in.bfloat16, out.grad_x0, i);
      if (out.is_bottom) so_far = hn::Add(so_far, g);
      Store(in.bfloat16, grad_u, out.grad_u, i);
      Store(in.bfloat16, hn::MulAdd(g, u, so_far), out.grad_x0, i);
      if (out.copy_of_g != nullptr) Store(in.bfloat16, g, out.copy_of_g, i);
      hn::StoreU(hn::Add(hn::LoadU(kFloats, sums + column), grad_u), kFloats, sums + column);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ForwardStrip);
HWY_EXPORT(BackwardStrip);

void CrossForward(const CrossFactors& factors, const void* x, void* result) {
  ParallelForChunks(factors.samples, kCrossStripSamples, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(ForwardStrip)(factors, x, result, begin, end);
  });
}

void CrossBackward(const CrossFactors& factors, const CrossGradients& gradients) {
  ParallelForChunks(factors.samples, kCrossStripSamples, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(BackwardStrip)(factors, gradients, begin, end);
  });
}

}  // namespace trainmark::cpu
#endif
