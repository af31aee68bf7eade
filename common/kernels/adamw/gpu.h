// AdamW on a GPU, over a list of tensors. adamw.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_ADAMW_GPU_H_
#define TRAINMARK_COMMON_KERNELS_ADAMW_GPU_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/adamw/slot.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/gpu/tensor_list.h"

namespace trainmark::gpu {

struct StepAdam {
  TM_DEVICE void Run(ThreadIndex place) const {
    if (!*apply) return;
    struct Values {
      float gradient, weight, first_moment, second_moment;
    };
    const AdamFactors rule = *factors;
    const int tensor = list.Find(place.block);
    const AdamSlot& slot = list.slots[tensor];
    const auto load = [&](int64_t i) {
      return Values{slot.gradient[i], slot.weight[i], slot.first_moment[i], slot.second_moment[i]};
    };
    list.ForEachElement(tensor, place, load, [&](int64_t i, const Values& old) {
      const float gradient = old.gradient * rule.gradient_scale;
      const float first_moment = old.first_moment + rule.first_gain * (gradient - old.first_moment);
      const float second_moment =
          old.second_moment + rule.second_gain * (gradient * gradient - old.second_moment);
      const float weight =
          old.weight * rule.decay_factor -
          rule.step_size * first_moment / (std::sqrt(second_moment) + rule.epsilon);
      slot.first_moment[i] = first_moment;
      slot.second_moment[i] = second_moment;
      slot.weight[i] = weight;
      if (slot.rounded != nullptr && to_half)
        Narrow(weight, reinterpret_cast<Half*>(slot.rounded)[i]);
      if (slot.rounded != nullptr && !to_half)
        Narrow(weight, reinterpret_cast<Bfloat16*>(slot.rounded)[i]);
    });
  }

  TensorList<AdamSlot> list = {};
  const AdamFactors* factors;
  const bool* apply;
  bool to_half = false;  // Whether the rounded weights are fp16, and not bf16.
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_ADAMW_GPU_H_
