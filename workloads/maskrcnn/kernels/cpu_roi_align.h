// The single-threaded inner loops of RoIAlign.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_ROI_ALIGN_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_ROI_ALIGN_H_

#include <cstdint>
#include <span>

#include "workloads/maskrcnn/kernels/bins.h"

namespace trainmark::maskrcnn::cpu {

inline constexpr int64_t kChannelUnit = 16;

struct PixelFormat {
  int64_t channels;  // A multiple of kChannelUnit.
  bool bfloat16;
};

// Writes one region's bins, or zeros if the region is padding.
void PoolRegion(std::span<const LevelView> levels, const RegionsView& regions, int region,
                PixelFormat format);

struct LevelRow {
  int level;
  int image;
  int y;
};

// Writes one row of a level's gradient, as a sum over the regions in order.
void GatherRowGradient(const LevelView& level, std::span<const RegionsView> sets, LevelRow row,
                       PixelFormat format);

}  // namespace trainmark::maskrcnn::cpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_ROI_ALIGN_H_
