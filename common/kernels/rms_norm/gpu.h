// The GPU kernels of rms_norm.h. Launch one block for each strip of tokens. A block first reduces
// each token with one warp, and then reads the tokens a second time, mostly from the GPU's cache.

#ifndef TRAINMARK_COMMON_KERNELS_RMS_NORM_GPU_H_
#define TRAINMARK_COMMON_KERNELS_RMS_NORM_GPU_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "common/kernels/rms_norm/passes.h"

namespace trainmark::gpu {

struct RmsNormStrip {
  static constexpr int kLanes = 32;
  static constexpr int kTokens = kThreads / kLanes;

  // Returns the sum over the threads of the strip's token `row`.
  TM_DEVICE float Total(int row) const {
    float total = 0;
    TM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) total += per_thread[row * kLanes + lane];
    return total;
  }

  float per_thread[kThreads];
  float per_token[kTokens];
};

template <typename T>
struct NormalizeTokens {
  static constexpr int kPhases = 2;
  using Shared = RmsNormStrip;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int row = place.thread / Shared::kLanes;
    const int lane = place.thread % Shared::kLanes;
    const int64_t token = int64_t{place.block} * Shared::kTokens + row;
    if (token >= pass.tokens) return;
    if (phase == 0) {
      shared.per_thread[place.thread] = AddAndSquare(token, lane);
      return;
    }
    const float scale = 1 / std::sqrt(shared.Total(row) / pass.width + pass.epsilon);
    if (lane == 0) pass.scales[token] = scale;
    for (int pack = lane; pack < packs(); pack += Shared::kLanes) {
      const Pack<float> sum = Packs<float>(pass.sum)[token * packs() + pack];
      const Pack<float> gain = Packs<float>(pass.gain)[pack];
      Pack<T> normalized;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) normalized.Set(i, sum[i] * scale * gain[i]);
      Packs<T>(pass.normalized)[token * packs() + pack] = normalized;
    }
  }

  TM_DEVICE float AddAndSquare(int64_t token, int lane) const {
    float squares = 0;
    for (int pack = lane; pack < packs(); pack += Shared::kLanes) {
      const int64_t index = token * packs() + pack;
      Pack<float> x = Packs<float>(pass.x)[index];
      if (pass.branch != nullptr) {
        const Pack<T> branch = Packs<T>(pass.branch)[index];
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) x.values[i] += branch[i];
        Packs<float>(pass.sum)[index] = x;
      }
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) squares += x[i] * x[i];
    }
    return squares;
  }

  TM_DEVICE int packs() const { return pass.width / kPackSize; }

  RmsNormForward pass;
};

// In the last phase each thread keeps to one column of packs, so that it sums the gain's gradient
// in registers.
template <typename T>
struct NormalizeTokensBackward {
  static constexpr int kPhases = 3;
  using Shared = RmsNormStrip;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int64_t first = int64_t{place.block} * Shared::kTokens;
    const int count = std::min(pass.tokens - first, int64_t{Shared::kTokens});
    if (phase == 0) {
      const int row = place.thread / Shared::kLanes;
      if (row >= count) return;
      shared.per_thread[place.thread] = Project(first + row, place.thread % Shared::kLanes);
    } else if (phase == 1) {
      if (place.thread >= count) return;
      shared.per_token[place.thread] =
          shared.Total(place.thread) * pass.scales[first + place.thread] / pass.width;
    } else {
      for (int pack = place.thread; pack < packs(); pack += kThreads) {
        Packs<float>(pass.gain_gradients)[int64_t{place.block} * packs() + pack] =
            FinishColumn(first, count, pack, shared);
      }
    }
  }

  // Returns this lane's part of the sum of gradient * gain * sum.
  TM_DEVICE float Project(int64_t token, int lane) const {
    float total = 0;
    for (int pack = lane; pack < packs(); pack += Shared::kLanes) {
      const Pack<float> sum = Packs<float>(pass.sum)[token * packs() + pack];
      const Pack<T> upstream = Packs<T>(pass.normalized_gradient)[token * packs() + pack];
      const Pack<float> gain = Packs<float>(pass.gain)[pack];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) total += upstream[i] * gain[i] * sum[i];
    }
    return total;
  }

  // Writes the inputs' gradients in one column of the strip, and returns the gain's.
  TM_DEVICE Pack<float> FinishColumn(int64_t first, int count, int pack,
                                     const Shared& shared) const {
    const Pack<float> gain = Packs<float>(pass.gain)[pack];
    Pack<float> gain_gradient = {};
    for (int row = 0; row < count; ++row) {
      const int64_t index = (first + row) * packs() + pack;
      const float scale = pass.scales[first + row];
      const Pack<float> sum = Packs<float>(pass.sum)[index];
      const Pack<T> upstream = Packs<T>(pass.normalized_gradient)[index];
      Pack<float> gradient = {};
      if (pass.sum_gradient != nullptr) gradient = Packs<float>(pass.sum_gradient)[index];
      Pack<T> rounded, normalized;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float unit = sum[i] * scale;
        gradient.values[i] += (upstream[i] * gain[i] - unit * shared.per_token[row]) * scale;
        gain_gradient.values[i] += upstream[i] * unit;
        rounded.Set(i, gradient[i]);
        normalized.Set(i, unit * gain[i]);
      }
      if (pass.recomputed != nullptr) Packs<T>(pass.recomputed)[index] = normalized;
      Packs<float>(pass.x_gradient)[index] = gradient;
      if (pass.branch_gradient != nullptr) Packs<T>(pass.branch_gradient)[index] = rounded;
    }
    return gain_gradient;
  }

  TM_DEVICE int packs() const { return pass.width / kPackSize; }

  RmsNormBackward pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_RMS_NORM_GPU_H_
