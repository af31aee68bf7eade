// GPU kernels for SGD and LARS over a list of tensors. momentum.h has the formulas.

#ifndef TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_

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
  bool adaptive;  // Always false for SGD.
};

struct alignas(8) Squares {
  TM_DEVICE void Add(Squares other) {
    weight += other.weight;
    gradient += other.gradient;
  }

  float weight;
  float gradient;
};

// A sum over a block's threads, in three phases. Each thread writes its entry of `thread_sums` in
// the first, calls Gather in the second, and may call Total in the third.
struct BlockSum {
  static constexpr int kGroups = 16;

  TM_DEVICE void Gather(int thread) {
    if (thread >= kGroups) return;
    Squares sum = {};
    for (int i = thread; i < kThreads; i += kGroups) sum.Add(thread_sums[i]);
    group_sums[thread] = sum;
  }
  TM_DEVICE Squares Total() const {
    Squares sum = {};
    for (const Squares& part : group_sums) sum.Add(part);
    return sum;
  }

  Squares thread_sums[kThreads];
  Squares group_sums[kGroups];
};

// Sums the squares in each chunk of the adaptive tensors.
struct SumSquares {
  static constexpr int kPhases = 3;
  using Shared = BlockSum;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int tensor = list.Find(place.block);
    const MomentumSlot& slot = list.slots[tensor];
    if (!slot.adaptive) return;
    if (phase == 0) {
      Squares sum = {};
      const auto load = [&](int64_t i) {
        // Scale before squaring, because the square of a loss-scaled gradient might overflow.
        const float gradient = *gradient_scale * slot.gradient[i];
        return Squares{slot.weight[i] * slot.weight[i], gradient * gradient};
      };
      list.ForEachElement(tensor, place, load, [&](int64_t /*i*/, Squares one) { sum.Add(one); });
      shared.thread_sums[place.thread] = sum;
    } else if (phase == 1) {
      shared.Gather(place.thread);
    } else if (place.thread == 0) {
      chunk_sums[place.block] = shared.Total();
    }
  }

  TensorList<MomentumSlot> list;
  const float* gradient_scale;
  Squares* chunk_sums;
};

// Updates the weights. Each block first adds up the chunk sums of its whole tensor, which saves a
// separate launch after SumSquares.
struct StepWithMomentum {
  static constexpr int kPhases = 3;
  using Shared = BlockSum;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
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
        sum.Add(chunk_sums[i]);
      }
      shared.thread_sums[place.thread] = sum;
    }
  }

  TM_DEVICE float TrustRatio(const MomentumSlot& slot, Squares squares) const {
    const float weight = std::sqrt(squares.weight);
    const float gradient = std::sqrt(squares.gradient);
    if (!(weight > 0 && gradient > 0)) return 1;
    return trust * weight / (gradient + slot.weight_decay * weight + epsilon);
  }

  TM_DEVICE void Update(int tensor, ThreadIndex place, float ratio) const {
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
  const Squares* chunk_sums;
  bool lars;
  float momentum;
  float trust;
  float epsilon;
  const float* rate;
  const float* gradient_scale;
  const bool* apply;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_MOMENTUM_GPU_H_
