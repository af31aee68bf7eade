// SGD and Adagrad on one thread of a CPU. adagrad.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_H_
#define TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_H_

#include <cstdint>

namespace trainmark::cpu {

struct AdagradRule {
  float rate;
  float gradient_scale;
  float epsilon;
};

// Updates `size` weights. `squares` is null for SGD.
void Step(const AdagradRule& rule, int64_t size, const float* gradient, float* weight,
          float* squares);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ADAGRAD_CPU_H_
