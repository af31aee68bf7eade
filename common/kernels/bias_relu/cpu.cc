#include "common/kernels/bias_relu/cpu.h"

#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/bias_relu/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

void BiasAddRelu(BiasAddReluPass pass, int64_t begin, int64_t end) {
  constexpr int64_t kAhead = 1024;
  for (int64_t row = begin * pass.channels; row < end * pass.channels; row += pass.channels) {
    for (int64_t i = 0; i < pass.channels; i += kLanes) {
      Vector sum = hn::Add(LoadAndPrefetch(pass.bfloat16, pass.x, row + i, kAhead),
                           hn::LoadU(kFloats, pass.bias + i));
      if (pass.residual != nullptr) {
        sum = hn::Add(sum, LoadAndPrefetch(pass.bfloat16, pass.residual, row + i, kAhead));
      }
      // NaNs propagate, so that divergence stays visible.
      if (pass.relu) sum = hn::IfThenZeroElse(hn::Le(sum, hn::Zero(kFloats)), sum);
      Store(pass.bfloat16, sum, pass.x, row + i);
    }
  }
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(BiasAddRelu);

void BiasAddRelu(const BiasAddReluPass& pass, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(BiasAddRelu)(pass, begin, end);
}

}  // namespace trainmark::cpu
#endif
