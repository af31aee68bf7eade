// An UpdateStep as the kernels take it.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_RULES_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_RULES_H_

#include "workloads/dlrm/kernels/cpu_rows.h"
#include "workloads/dlrm/kernels/gpu_update.h"
#include "workloads/dlrm/kernels/update.h"

namespace trainmark::dlrm {

inline cpu::Rule CpuRule(const UpdateStep& step) {
  return {step.rate.item<float>(), step.gradient_scale.item<float>(), step.epsilon};
}

inline gpu::Rule GpuRule(const UpdateStep& step) {
  return {step.rate.const_data_ptr<float>(), step.gradient_scale.const_data_ptr<float>(),
          step.apply.const_data_ptr<bool>(), step.epsilon};
}

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_RULES_H_
