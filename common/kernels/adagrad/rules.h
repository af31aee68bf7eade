// Converts an AdagradStep to the plain structs that the CPU and GPU kernels take.

#ifndef TRAINMARK_COMMON_KERNELS_ADAGRAD_RULES_H_
#define TRAINMARK_COMMON_KERNELS_ADAGRAD_RULES_H_

#include "common/kernels/adagrad/adagrad.h"
#include "common/kernels/adagrad/cpu.h"
#include "common/kernels/adagrad/gpu.h"

namespace trainmark {

inline cpu::AdagradRule CpuRule(const AdagradStep& step) {
  return {step.rate.item<float>(), step.gradient_scale.item<float>(), step.epsilon};
}

inline gpu::AdagradRule GpuRule(const AdagradStep& step) {
  return {step.rate.const_data_ptr<float>(), step.gradient_scale.const_data_ptr<float>(),
          step.apply.const_data_ptr<bool>(), step.epsilon};
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ADAGRAD_RULES_H_
