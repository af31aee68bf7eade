// SGD and LARS over a list of tensors; kernels/momentum.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_MOMENTUM_H_
#define TRAINMARK_COMMON_KERNELS_GPU_MOMENTUM_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/tensor_list.h"

namespace trainmark::gpu {

struct MomentumSlot {
  int64_t size;
  const float* gradient;
  float* velocity;
  float* weight;
  float weight_decay;
  bool adaptive;  // False throughout for SGD.
};

struct alignas(8) Squares {
  TM_DEVICE void Add(Squares other) {
    weight += other.weight;
    gradient += other.gradient;
  }

  float weight;
  float gradient;
};

// Adds up what a block's threads put in `of_threads`: call Gather in the next phase, and Total in
// the one after.
struct BlockSum {
  static constexpr int kGroups = 16;

  TM_DEVICE void Gather(int thread) {
    if (thread >= kGroups) return;
    Squares sum = {};
    for (int i = thread; i < kThreads; i += kGroups) sum.Add(of_threads[i]);
    of_groups[thread] = sum;
  }
  TM_DEVICE Squares Total() const {
    Squares sum = {};
    for (const Squares& part : of_groups) sum.Add(part);
    return sum;
  }

  Squares of_threads[kThreads];
  Squares of_groups[kGroups];
};

// Sums the squares in each chunk of the adaptive tensors.
struct SumSquares {
  static constexpr int kPhases = 3;
  using Shared = BlockSum;

  TM_DEVICE void Run(int phase, Place place, Shared& shared) const {
    const int tensor = list.Find(place.block);
    const MomentumSlot& slot = list.slots[tensor];
    if (!slot.adaptive) return;
    if (phase == 0) {
      Squares sum = {};
      const auto load = [&](int64_t i) {
        // Scaled first, or the square of a gradient that carries the loss scale might overflow.
        const float gradient = *gradient_scale * slot.gradient[i];
        return Squares{slot.weight[i] * slot.weight[i], gradient * gradient};
      };
      list.ForEachElement(tensor, place, load, [&](int64_t /*i*/, Squares one) { sum.Add(one); });
      shared.of_threads[place.thread] = sum;
    } else if (phase == 1) {
      shared.Gather(place.thread);
    } else if (place.thread == 0) {
      of_chunks[place.block] = shared.Total();
    }
  }

  TensorList<MomentumSlot> list;
  const float* gradient_scale;
  Squares* of_chunks;
};

// Each block first adds up the squares of its whole tensor, which saves a launch in between.
struct StepWithMomentum {
  static constexpr int kPhases = 3;
  using Shared = BlockSum;

  TM_DEVICE void Run(int phase, Place place, Shared& shared) const {
    if (!*apply) return;
    const int tensor = list.Find(place.block);
    const MomentumSlot& slot = list.slots[tensor];
    if (phase == 2) {
      Update(tensor, place, slot.adaptive ? TrustRatio(slot, shared.Total()) : 1);
    } else if (slot.adaptive && phase == 1) {
      shared.Gather(place.thread);
    } else if (slot.adaptive) {
      Squares sum = {};
      const int end = list.first_block[tensor + 1];
      for (int i = list.first_block[tensor] + place.thread; i < end; i += kThreads) {
        sum.Add(of_chunks[i]);
      }
      shared.of_threads[place.thread] = sum;
    }
  }

  TM_DEVICE float TrustRatio(const MomentumSlot& slot, Squares squares) const {
    const float weight = std::sqrt(squares.weight);
    const float gradient = std::sqrt(squares.gradient);
    if (!(weight > 0 && gradient > 0)) return 1;
    return trust * weight / (gradient + slot.weight_decay * weight + epsilon);
  }

  TM_DEVICE void Update(int tensor, Place place, float ratio) const {
    struct Values {
      float gradient, velocity, weight;
    };
    const MomentumSlot& slot = list.slots[tensor];
    const float scale = *gradient_scale;
    const float gain = lars ? *rate * ratio : 1;
    const float stride = lars ? 1 : *rate;
    const auto load = [&](int64_t i) {
      return Values{slot.gradient[i], slot.velocity[i], slot.weight[i]};
    };
    list.ForEachElement(tensor, place, load, [&](int64_t i, const Values& old) {
      const float direction = scale * old.gradient + slot.weight_decay * old.weight;
      const float velocity = momentum * old.velocity + gain * direction;
      slot.velocity[i] = velocity;
      slot.weight[i] = old.weight - stride * velocity;
    });
  }

  TensorList<MomentumSlot> list;
  const Squares* of_chunks;
  bool lars;
  float momentum;
  float trust;
  float epsilon;
  const float* rate;
  const float* gradient_scale;
  const bool* apply;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_MOMENTUM_H_
