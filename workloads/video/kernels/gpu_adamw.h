#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAMW_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAMW_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/gpu/tensor_list.h"
#include "workloads/video/kernels/adamw_rule.h"

namespace trainmark::gpu {

struct StepAdam {
  TM_DEVICE void Run(Place place) const {
    if (!*apply) return;
    struct Values {
      float gradient, weight, first, second, average;
    };
    const video::AdamFactors rule = *factors;
    const int tensor = list.Find(place.block);
    const video::AdamSlot& slot = list.slots[tensor];
    const auto load = [&](int64_t i) {
      return Values{slot.gradient[i], slot.weight[i], slot.first[i], slot.second[i],
                    slot.average[i]};
    };
    list.ForEachElement(tensor, place, load, [&](int64_t i, const Values& old) {
      const float gradient = old.gradient * rule.gradient_scale;
      const float first = old.first + rule.first_gain * (gradient - old.first);
      const float second = old.second + rule.second_gain * (gradient * gradient - old.second);
      const float weight =
          old.weight * rule.kept - rule.stride * first / (std::sqrt(second) + rule.epsilon);
      slot.first[i] = first;
      slot.second[i] = second;
      slot.weight[i] = weight;
      if (slot.rounded != nullptr && to_half)
        Narrow(weight, reinterpret_cast<Half*>(slot.rounded)[i]);
      if (slot.rounded != nullptr && !to_half)
        Narrow(weight, reinterpret_cast<Bfloat16*>(slot.rounded)[i]);
      slot.average[i] = old.average + rule.average_gain * (weight - old.average);
    });
  }

  TensorList<video::AdamSlot> list = {};
  const video::AdamFactors* factors;
  const bool* apply;
  bool to_half = false;  // Whether the rounded weights are fp16, and not bf16.
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAMW_H_
