// The GPU kernel of swiglu.h, for both directions. Launch a thread for each pack of the output.

#ifndef TRAINMARK_COMMON_KERNELS_SWIGLU_GPU_H_
#define TRAINMARK_COMMON_KERNELS_SWIGLU_GPU_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/swiglu/pass.h"

namespace trainmark::gpu {

template <typename T>
struct GateTokens {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int packs = pass.width / kPackSize;
    const int64_t narrow = int64_t{place.block} * kThreads + place.thread;
    if (narrow >= pass.tokens * packs) return;
    const int64_t wide = narrow + narrow / packs * packs;
    const Pack<T> gate = Packs<T>(pass.gate_up)[wide];
    const Pack<T> up = Packs<T>(pass.gate_up)[wide + packs];
    if (pass.gradient == nullptr) {
      Pack<T> result;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) result.Set(i, gate[i] * Sigmoid(gate[i]) * up[i]);
      Packs<T>(pass.result)[narrow] = result;
      return;
    }
    const Pack<T> gradient = Packs<T>(pass.gradient)[narrow];
    Pack<T> gate_gradient, up_gradient, output;
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      const float sigmoid = Sigmoid(gate[i]);
      const float silu = gate[i] * sigmoid;
      gate_gradient.Set(i, gradient[i] * up[i] * (sigmoid + silu * (1 - sigmoid)));
      up_gradient.Set(i, gradient[i] * silu);
      output.Set(i, silu * up[i]);
    }
    if (pass.recomputed != nullptr) Packs<T>(pass.recomputed)[narrow] = output;
    Packs<T>(pass.result)[wide] = gate_gradient;
    Packs<T>(pass.result)[wide + packs] = up_gradient;
  }

  static TM_DEVICE float Sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

  SwiGluPass pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_SWIGLU_GPU_H_
