// The GPU kernels of MaskLogits (see mask_logits.h). They view a region as `pixels` rows of C
// channels, one for each pixel of its mask.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_LOGITS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_LOGITS_H_

#include <cstdint>

#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// A NaN stays a NaN, so that divergence stays visible.
TM_DEVICE float Rectify(float x) { return x <= 0 ? 0 : x; }

// Launch a block for every kPixels pixels of each region.
template <typename T>
struct ScoreMaskPixels {
  static constexpr int kPhases = 2;
  static constexpr int kLanes = 32;
  static constexpr int kGroups = kThreads / kLanes;
  static constexpr int kPixelsOfGroup = 8;
  static constexpr int kPixels = kGroups * kPixelsOfGroup;

  struct Shared {
    float parts[kPixels][kLanes + 1];  // The padding spreads a column over the banks.
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int64_t region = place.block / blocks_of_region;
    const int first = place.block % blocks_of_region * kPixels;
    if (phase == 0) {
      SumLane(region, first, place.thread, shared);
    } else if (place.thread < kPixels && first + place.thread < pixels) {
      float total = 0;
      for (int lane = 0; lane < kLanes; ++lane) total += shared.parts[place.thread][lane];
      logits[region * pixels + first + place.thread] = total;
    }
  }

  TM_DEVICE void SumLane(int64_t region, int first, int thread, Shared& shared) const {
    const int lane = thread % kLanes;
    const int row = thread / kLanes * kPixelsOfGroup;
    float sums[kPixelsOfGroup] = {};
    for (int pack = lane; pack < packs; pack += kLanes) {
      const Pack<float> offsets = bias[pack];
      const Pack<float> factors = weights[region * packs + pack];
      Pack<T> values[kPixelsOfGroup] = {};
      TM_UNROLL
      for (int p = 0; p < kPixelsOfGroup; ++p) {
        if (first + row + p < pixels)
          values[p] = x[(region * pixels + first + row + p) * packs + pack];
      }
      TM_UNROLL
      for (int p = 0; p < kPixelsOfGroup; ++p) {
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i)
          sums[p] += Rectify(values[p][i] + offsets[i]) * factors[i];
      }
    }
    TM_UNROLL
    for (int p = 0; p < kPixelsOfGroup; ++p) shared.parts[row + p][lane] = sums[p];
  }

  int pixels;
  int packs;
  int blocks_of_region;
  const Pack<T>* x;
  const Pack<float>* bias;
  const Pack<float>* weights;
  float* logits;
};

// The terms of the backward pass, for SumStrips with a strip for each region. It writes the
// gradient of x. The two sums are the region's gradients of the bias and of its weights.
template <typename T>
struct MaskPixelTerms {
  struct Inputs {
    Pack<T> x;
    float upstream;
  };

  TM_DEVICE void Sum(const Tiling& tiling, ThreadIndex place, Sums (&sums)[kPackSize]) const {
    const int64_t region = place.block / tiling.tiles;
    const int64_t start = region * tiling.pixels * tiling.packs;
    const Pack<float> offsets = bias[tiling.PackOf(place)];
    const Pack<float> factors = weights[region * tiling.packs + tiling.PackOf(place)];
    const auto load = [&](uint32_t index) {
      return Inputs{x[start + index],
                    logits_gradient[region * tiling.pixels + index / tiling.packs]};
    };
    Tiling of_region = tiling;
    of_region.strips = 1;
    of_region.ForEachPack({place.block % tiling.tiles, place.thread}, load,
                          [&](int64_t index, const Inputs& in) {
                            Pack<T> gradient;
                            TM_UNROLL
                            for (int i = 0; i < kPackSize; ++i) {
                              const float activation = Rectify(in.x[i] + offsets[i]);
                              const float g = activation == 0 ? 0 : in.upstream * factors[i];
                              gradient.Set(i, g);
                              sums[i].Add({g, in.upstream * activation});
                            }
                            x_gradient[start + index] = gradient;
                          });
  }

  const Pack<T>* x;
  const Pack<float>* bias;
  const Pack<float>* weights;
  const float* logits_gradient;
  Pack<T>* x_gradient;
};

template <typename T>
using ScoreMaskPixelsBackward = SumStrips<MaskPixelTerms<T>>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MASK_LOGITS_H_
