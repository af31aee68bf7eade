#include "common/kernels/adagrad/cpu.h"

#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/adagrad/cpu.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/adagrad/cpu-inl.h"

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(StepWeights);

void Step(const AdagradRule& rule, int64_t size, const float* gradient, float* weight,
          float* squares) {
  HWY_DYNAMIC_DISPATCH(StepWeights)(rule, size, gradient, weight, squares);
}

}  // namespace trainmark::cpu
#endif
