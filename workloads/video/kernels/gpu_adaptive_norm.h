// The GPU kernels of adaptive_norm.h. A block handles kTokens tokens. It first reduces each token
// with kLanes threads, and then reads the tokens a second time, from the GPU's cache.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAPTIVE_NORM_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAPTIVE_NORM_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "workloads/video/kernels/norm_passes.h"

namespace trainmark::gpu {

struct TokenSums {
  static constexpr int kLanes = 16;
  static constexpr int kTokens = kThreads / kLanes;

  TM_DEVICE Sums Total(int token) const {
    Sums total = {};
    TM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) total.Add(per_thread[token * kLanes + lane]);
    return total;
  }

  Sums per_thread[kThreads];
};

// Launch one block for every kTokens tokens of the batch.
template <typename T>
struct ModulateTokens {
  static constexpr int kPhases = 2;
  using Shared = TokenSums;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int64_t token = int64_t{place.block} * Shared::kTokens + place.thread / Shared::kLanes;
    if (token >= pass.shape.samples * pass.shape.tokens) return;
    const int lane = place.thread % Shared::kLanes;
    // Summing differences from the token's first value avoids cancellation in the variance.
    const float origin = pass.x[token * pass.shape.width];
    if (phase == 0) {
      shared.per_thread[place.thread] = Add(token, lane, origin);
      return;
    }
    const Sums total = shared.Total(place.thread / Shared::kLanes);
    const float mean_offset = total.first / pass.shape.width;
    const float variance =
        std::max(total.second / pass.shape.width - mean_offset * mean_offset, 0.0f);
    const video::TokenMoments moments = {origin + mean_offset,
                                         1 / std::sqrt(variance + video::kNormEpsilon)};
    if (lane == 0) pass.moments[token] = moments;
    Modulate(token, lane, moments);
  }

  TM_DEVICE Sums Add(int64_t token, int lane, float origin) const {
    const int packs = pass.shape.width / kPackSize;
    const int64_t sample = token / pass.shape.tokens;
    Sums sums = {};
    for (int pack = lane; pack < packs; pack += Shared::kLanes) {
      Pack<float> x = Packs<float>(pass.x)[token * packs + pack];
      if (pass.branch != nullptr) {
        const Pack<T> branch = Packs<T>(pass.branch)[token * packs + pack];
        const Pack<float> gate = Packs<float>(pass.gate)[sample * packs + pack];
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) x.Set(i, x[i] + gate[i] * branch[i]);
        Packs<float>(pass.sum)[token * packs + pack] = x;
      }
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        sums.Add({x[i] - origin, (x[i] - origin) * (x[i] - origin)});
      }
    }
    return sums;
  }

  TM_DEVICE void Modulate(int64_t token, int lane, video::TokenMoments moments) const {
    const int packs = pass.shape.width / kPackSize;
    const int64_t sample = token / pass.shape.tokens;
    const float* sum = pass.branch != nullptr ? pass.sum : pass.x;
    for (int pack = lane; pack < packs; pack += Shared::kLanes) {
      const Pack<float> x = Packs<float>(sum)[token * packs + pack];
      const Pack<float> shift = Packs<float>(pass.shift)[sample * packs + pack];
      const Pack<float> scale = Packs<float>(pass.scale)[sample * packs + pack];
      Pack<T> out;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        out.Set(i, (x[i] - moments.mean) * moments.inverse_stddev * (1 + scale[i]) + shift[i]);
      }
      Packs<T>(pass.modulated)[token * packs + pack] = out;
    }
  }

  video::NormForward pass;
};

// How the backward pass divides a sample. Each block handles a strip of kTokens tokens. Within the
// block, a thread keeps to one column of packs, and `groups` groups of threads take alternate
// tokens.
struct TokenTiling {
  explicit TokenTiling(video::TokenShape shape)
      : strips((shape.tokens + TokenSums::kTokens - 1) / TokenSums::kTokens),
        columns(std::min(shape.width / kPackSize, kThreads)),
        groups(std::min(kThreads / columns, kMaxGroups)) {}

  static constexpr int kMaxGroups = 4;  // Each group writes its own partial sums.

  int strips;
  int columns;
  int groups;
};

// `pass.parts` is strips * groups.
template <typename T>
struct ModulateTokensBackward {
  static constexpr int kPhases = 3;
  struct Shared {
    TokenSums sums;
    // With g as the gradient of the normalised values n: the means of g, and of g * n.
    Sums means[TokenSums::kTokens];
  };

  struct Strip {
    int64_t sample;
    int64_t first;
    int count;
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int64_t sample = place.block / tiling.strips;
    const int offset = place.block % tiling.strips * TokenSums::kTokens;
    const Strip strip = {sample, sample * pass.shape.tokens + offset,
                         std::min(pass.shape.tokens - offset, int{TokenSums::kTokens})};
    if (phase == 0) {
      const int row = place.thread / TokenSums::kLanes;
      if (row >= strip.count) return;
      shared.sums.per_thread[place.thread] =
          Sum(sample, strip.first + row, place.thread % TokenSums::kLanes);
    } else if (phase == 1) {
      if (place.thread >= strip.count) return;
      const Sums total = shared.sums.Total(place.thread);
      shared.means[place.thread] = {total.first / pass.shape.width,
                                    total.second / pass.shape.width};
    } else if (const int group = place.thread / tiling.columns; group < tiling.groups) {
      const int part = place.block % tiling.strips * tiling.groups + group;
      for (int pack = place.thread % tiling.columns; pack < packs(); pack += tiling.columns) {
        Finish(strip, group, part, pack, shared);
      }
    }
  }

  TM_DEVICE int packs() const { return pass.shape.width / kPackSize; }

  TM_DEVICE Sums Sum(int64_t sample, int64_t token, int lane) const {
    const video::TokenMoments moments = pass.moments[token];
    Sums sums = {};
    for (int pack = lane; pack < packs(); pack += TokenSums::kLanes) {
      const Pack<float> x = Packs<float>(pass.sum)[token * packs() + pack];
      const Pack<T> dy = Packs<T>(pass.modulated_gradient)[token * packs() + pack];
      const Pack<float> scale = Packs<float>(pass.scale)[sample * packs() + pack];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float g = dy[i] * (1 + scale[i]);
        sums.Add({g, g * (x[i] - moments.mean) * moments.inverse_stddev});
      }
    }
    return sums;
  }

  TM_DEVICE void Finish(Strip strip, int group, int part, int pack, const Shared& shared) const {
    const bool gated = pass.branch != nullptr;
    const Pack<float> scale = Packs<float>(pass.scale)[strip.sample * packs() + pack];
    Pack<float> gate = {}, grad_shift = {}, grad_scale = {}, grad_gate = {};
    if (gated) gate = Packs<float>(pass.gate)[strip.sample * packs() + pack];
    for (int row = group; row < strip.count; row += tiling.groups) {
      const int64_t index = (strip.first + row) * packs() + pack;
      const video::TokenMoments moments = pass.moments[strip.first + row];
      const Pack<float> x = Packs<float>(pass.sum)[index];
      const Pack<T> dy = Packs<T>(pass.modulated_gradient)[index];
      Pack<float> dx = {};
      Pack<T> branch = {};
      if (pass.sum_gradient != nullptr) dx = Packs<float>(pass.sum_gradient)[index];
      if (gated) branch = Packs<T>(pass.branch)[index];
      const Sums means = shared.means[row];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float n = (x[i] - moments.mean) * moments.inverse_stddev;
        dx.values[i] +=
            (dy[i] * (1 + scale[i]) - means.first - n * means.second) * moments.inverse_stddev;
        grad_shift.values[i] += dy[i];
        grad_scale.values[i] += dy[i] * n;
        grad_gate.values[i] += dx[i] * branch[i];
        branch.Set(i, dx[i] * gate[i]);
      }
      Packs<float>(pass.x_gradient)[index] = dx;
      if (gated) Packs<T>(pass.branch_gradient)[index] = branch;
    }
    using Pass = video::NormBackward;
    Packs<float>(pass.TotalsOf(Pass::kShift, strip.sample, part))[pack] = grad_shift;
    Packs<float>(pass.TotalsOf(Pass::kScale, strip.sample, part))[pack] = grad_scale;
    Packs<float>(pass.TotalsOf(Pass::kGate, strip.sample, part))[pack] = grad_gate;
  }

  video::NormBackward pass;
  TokenTiling tiling;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_GPU_ADAPTIVE_NORM_H_
