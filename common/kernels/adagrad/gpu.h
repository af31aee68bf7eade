// SGD and Adagrad over a list of tensors; adagrad.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_ADAGRAD_GPU_H_
#define TRAINMARK_COMMON_KERNELS_ADAGRAD_GPU_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/tensor_list.h"

namespace trainmark::gpu {

struct AdagradRule {
  // Changes one weight and, for Adagrad, its sum of squares.
  TM_DEVICE void Step(bool adagrad, float gradient, float& weight, float& squares) const {
    gradient *= *gradient_scale;
    if (adagrad) {
      squares += gradient * gradient;
      gradient /= std::sqrt(squares) + epsilon;
    }
    weight -= *rate * gradient;
  }

  const float* rate;
  const float* gradient_scale;
  const bool* apply;
  float epsilon;
};

struct UpdateTensors {
  struct Slot {
    int64_t size;
    const float* gradient;
    float* weight;
    float* squares;  // Null for SGD.
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    if (!*rule.apply) return;
    struct Values {
      float gradient, weight, squares;
    };
    const int tensor = list.Find(place.block);
    const Slot& slot = list.slots[tensor];
    const bool adagrad = slot.squares != nullptr;
    const auto load = [&](int64_t i) {
      return Values{slot.gradient[i], slot.weight[i], adagrad ? slot.squares[i] : 0};
    };
    list.ForEachElement(tensor, place, load, [&](int64_t i, Values values) {
      rule.Step(adagrad, values.gradient, values.weight, values.squares);
      slot.weight[i] = values.weight;
      if (adagrad) slot.squares[i] = values.squares;
    });
  }

  TensorList<Slot> list = {};
  AdagradRule rule;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_ADAGRAD_GPU_H_
