// The GPU kernel of Sample (see sampling.h), and the random priorities that all versions share.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_

#include <cstdint>

#include "common/base/random.h"
#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::gpu {

// Each box gets a priority value, and the boxes with the lowest values are sampled. The high bits
// are random and the low bits hold the box's index, so no two values in an image are equal.
inline constexpr int kBoxBits = 31;
inline constexpr int64_t kBoxMask = (int64_t{1} << kBoxBits) - 1;
inline constexpr int64_t kNoPriority = INT64_MAX;

struct Priorities {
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
struct DrawPriorities {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= size) return;
    const int64_t priority = priorities.Of(index / boxes, index % boxes);
    drawn[index] = matches[index] >= 0 ? priority : kNoPriority;
    drawn[size + index] = matches[index] == maskrcnn::kBackground ? priority : kNoPriority;
  }

  Priorities priorities;
  int64_t size;
  int64_t boxes;
  const int32_t* matches;
  // [2, images, boxes]: the priorities of the positive boxes, then those of the background boxes.
  // Other boxes get kNoPriority.
  int64_t* drawn;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_SAMPLING_H_
