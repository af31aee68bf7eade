#include "workloads/video/kernels/cpu_context.h"

#include <algorithm>
#include <cstdint>

#include "common/base/parallel.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/video/kernels/cpu_context.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

using video::ContextPass;

// Both functions handle one part for one `sample`, which is a goal's index in the batch.
void ModulatePart(ContextPass pass, bool bfloat16, int64_t sample, int part) {
  const float* scale = pass.scale + sample * pass.width;
  const float* shift = pass.shift + sample * pass.width;
  for (int token = part * ContextPass::kTokensInPart; token < pass.EndOf(part); ++token) {
    const float* normalized =
        pass.normalized + (sample / pass.goals * pass.tokens + token) * pass.width;
    for (int i = 0; i < pass.width; i += kLanes) {
      const Vector n = hn::LoadU(kFloats, normalized + i);
      const Vector scaled = hn::MulAdd(n, hn::LoadU(kFloats, scale + i), n);
      Store(bfloat16, hn::Add(scaled, hn::LoadU(kFloats, shift + i)), pass.modulated,
            (sample * pass.tokens + token) * pass.width + i);
    }
  }
}

void ModulatePartBackward(ContextPass pass, bool bfloat16, int64_t sample, int part) {
  const float* scale = pass.scale + sample * pass.width;
  const float* earlier = sample % pass.goals == 0 ? pass.passed_gradient : pass.normalized_gradient;
  float* grad_shift = pass.shift_gradients + (sample * pass.parts() + part) * pass.width;
  float* grad_scale = pass.scale_gradients + (sample * pass.parts() + part) * pass.width;
  std::fill_n(grad_shift, pass.width, 0);
  std::fill_n(grad_scale, pass.width, 0);
  for (int token = part * ContextPass::kTokensInPart; token < pass.EndOf(part); ++token) {
    const int64_t row = (sample / pass.goals * pass.tokens + token) * pass.width;
    for (int i = 0; i < pass.width; i += kLanes) {
      const Vector dy =
          Load(bfloat16, pass.modulated_gradient, (sample * pass.tokens + token) * pass.width + i);
      const Vector n = hn::LoadU(kFloats, pass.normalized + row + i);
      Vector dn = hn::MulAdd(dy, hn::LoadU(kFloats, scale + i), dy);
      if (earlier != nullptr) dn = hn::Add(dn, hn::LoadU(kFloats, earlier + row + i));
      hn::StoreU(dn, kFloats, pass.normalized_gradient + row + i);
      hn::StoreU(hn::Add(dy, hn::LoadU(kFloats, grad_shift + i)), kFloats, grad_shift + i);
      hn::StoreU(hn::MulAdd(dy, n, hn::LoadU(kFloats, grad_scale + i)), kFloats, grad_scale + i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(ModulatePart);
HWY_EXPORT(ModulatePartBackward);

void ModulateContext(const video::ContextPass& pass, bool bfloat16) {
  const auto run = pass.modulated != nullptr ? HWY_DYNAMIC_POINTER(ModulatePart)
                                             : HWY_DYNAMIC_POINTER(ModulatePartBackward);
  ParallelFor(pass.windows * pass.parts(), [&](int64_t task) {
    for (int goal = 0; goal < pass.goals; ++goal) {
      run(pass, bfloat16, task / pass.parts() * pass.goals + goal, task % pass.parts());
    }
  });
}

}  // namespace trainmark::cpu
#endif
