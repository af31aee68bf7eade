// The GPU kernel of CrossEntropyInPlace. Launch one block for each token. A block reads its logits
// once for the softmax's denominator, and again to overwrite them with their gradient.

#ifndef TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_GPU_H_
#define TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_GPU_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "common/kernels/cross_entropy/pass.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// The sum of exp(logit - largest) over some logits.
struct ExpSum {
  // Merges `count` partial sums, of which there is at least one.
  static TM_DEVICE ExpSum Of(const ExpSum* parts, int count) {
    ExpSum total = {parts[0].largest, 0};
    for (int i = 1; i < count; ++i)
      total.largest = std::max(total.largest, float{parts[i].largest});
    for (int i = 0; i < count; ++i)
      total.sum += parts[i].sum * std::exp(parts[i].largest - total.largest);
    return total;
  }

  float largest;
  float sum;
};

template <typename T>
struct ScoreTokens {
  static constexpr int kPhases = 4;
  static constexpr int kTeam = 16;  // The block's sums are merged in two rounds of this many.
  struct Shared {
    ExpSum per_thread[kThreads];
    ExpSum per_team[kThreads / kTeam];
    ExpSum total;
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int packs = pass.vocabulary / kPackSize;
    const int threads = std::min(packs, int{kThreads});
    const int teams = (threads + kTeam - 1) / kTeam;
    if (place.thread >= threads) return;
    Pack<T>* logits = Packs<T>(pass.logits) + int64_t{place.block} * packs;
    const int64_t label = pass.labels[place.block];
    if (phase == 0) {
      shared.per_thread[place.thread] = Sum(logits, place.thread, packs);
    } else if (phase == 1 && place.thread < teams) {
      const int first = place.thread * kTeam;
      shared.per_team[place.thread] =
          ExpSum::Of(shared.per_thread + first, std::min(threads - first, int{kTeam}));
    } else if (phase == 2 && place.thread == 0) {
      const ExpSum total = shared.total = ExpSum::Of(shared.per_team, teams);
      pass.losses[place.block] =
          label < 0 ? 0
                    : std::log(total.sum) +
                          (total.largest - logits[label / kPackSize][label % kPackSize]);
    } else if (phase == 3 && pass.to_gradient) {
      WriteGradient(logits, place.thread, packs, label, shared.total);
    }
  }

  static TM_DEVICE ExpSum Sum(const Pack<T>* logits, int first, int packs) {
    ExpSum running = {std::numeric_limits<float>::lowest(), 0};
    for (int pack = first; pack < packs; pack += kThreads) {
      const Pack<T> values = logits[pack];
      float largest = running.largest;
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) largest = std::max(largest, values[i]);
      running = {largest, running.sum * std::exp(running.largest - largest)};
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) running.sum += std::exp(values[i] - largest);
    }
    return running;
  }

  static TM_DEVICE void WriteGradient(Pack<T>* logits, int first, int packs, int64_t label,
                                      ExpSum total) {
    const float factor = label < 0 ? 0 : 1 / total.sum;
    for (int pack = first; pack < packs; pack += kThreads) {
      Pack<T> values = logits[pack];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float target = pack * kPackSize + i == label ? 1 : 0;
        values.Set(i, std::exp(values[i] - total.largest) * factor - target);
      }
      logits[pack] = values;
    }
  }

  CrossEntropyPass pass;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_CROSS_ENTROPY_GPU_H_
