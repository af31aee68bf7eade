// The GPU kernel of BiasAddRelu's forward pass. Backward uses gpu/gated_gradient.h.

#ifndef TRAINMARK_COMMON_KERNELS_BIAS_RELU_GPU_H_
#define TRAINMARK_COMMON_KERNELS_BIAS_RELU_GPU_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// Computes x += bias + residual, and applies the ReLU if there is one. Launch it with
// tiling.blocks() blocks.
template <typename T>
struct BiasAddRelu {
  struct Inputs {
    Pack<T> x;
    Pack<T> residual;
  };

  TM_DEVICE void Run(ThreadIndex place) const {
    const int pack = tiling.PackOf(place);
    if (pack < 0) return;
    float biases[kPackSize];
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) biases[i] = bias[pack * kPackSize + i];
    const auto load = [&](int64_t index) {
      return Inputs{x[index], residual != nullptr ? residual[index] : Pack<T>{}};
    };
    tiling.ForEachPack(place, load, [&](int64_t index, const Inputs& in) {
      Pack<T> out;
      unsigned bits = 0;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float value = in.x[i] + biases[i] + in.residual[i];
        const bool stopped = relu && value <= 0;
        out.Set(i, stopped ? 0 : value);
        bits |= unsigned{!stopped} << i;
      }
      x[index] = out;
      if (relu_mask != nullptr) relu_mask[index] = bits;
    });
  }

  Tiling tiling;
  Pack<T>* x;
  const float* bias;
  const Pack<T>* residual;  // May be null.
  bool relu;
  // If not null, receives one bit for each value, set where the ReLU was active.
  uint8_t* relu_mask;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_BIAS_RELU_GPU_H_
