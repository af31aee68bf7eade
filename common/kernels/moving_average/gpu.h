// The moving average on a GPU. moving_average.h has the formula.

#ifndef TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_GPU_H_
#define TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_GPU_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/tensor_list.h"

namespace trainmark::gpu {

struct UpdateAverages {
  struct Slot {
    int64_t size;
    const float* value;
    float* average;
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    if (!*apply) return;
    struct Values {
      float value, average;
    };
    const float share = *gain;
    const int tensor = list.Find(place.block);
    const Slot& slot = list.slots[tensor];
    const auto load = [&](int64_t i) { return Values{slot.value[i], slot.average[i]}; };
    list.ForEachElement(tensor, place, load, [&](int64_t i, Values old) {
      slot.average[i] = old.average + share * (old.value - old.average);
    });
  }

  TensorList<Slot> list = {};
  const float* gain;
  const bool* apply;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_MOVING_AVERAGE_GPU_H_
