#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_

#include <cstdint>

#include "common/base/random.h"
#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::gpu {

// A box's lot is random in its high bits and has the box's number in its low ones, so no two are
// equal. The lowest are chosen.
inline constexpr int kBoxBits = 31;
inline constexpr int64_t kBoxMask = (int64_t{1} << kBoxBits) - 1;
inline constexpr int64_t kNoLot = INT64_MAX;

struct Lots {
  TM_DEVICE int64_t Of(int64_t image, uint32_t box) const {
    const auto id = static_cast<uint32_t>(ids[image]);
    return int64_t{Philox({box, id, static_cast<uint32_t>(*step), purpose}, *seed)[0]} << kBoxBits |
           box;
  }

  const int64_t* seed;
  const int64_t* step;
  const int64_t* ids;
  uint32_t purpose;
};

// A thread for each box of each image.
struct DrawLots {
  TM_DEVICE void Run(Place place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= size) return;
    const int64_t lot = lots.Of(index / boxes, index % boxes);
    drawn[index] = matches[index] >= 0 ? lot : kNoLot;
    drawn[size + index] = matches[index] == maskrcnn::kBackground ? lot : kNoLot;
  }

  Lots lots;
  int64_t size;
  int64_t boxes;
  const int32_t* matches;
  int64_t* drawn;  // [2, images, boxes]: among the positives, and among the background.
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_
