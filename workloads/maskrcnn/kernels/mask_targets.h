// What the mask head should draw within a box. Objects reach the device as the edges of their
// outlines, which take a thousandth of the room of bitmaps.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Outlines {
  torch::Tensor edges;  // [N, E, 4] fp32: x0, y0, x1, y1, in pixels.
  // [N, G, P + 1] int32: where each of an object's P parts starts among its image's edges, and
  // where the last ends. Parts may be empty.
  torch::Tensor starts;
  // No object has more edges. The reference's work grows with this bound, since its shapes are
  // fixed.
  int64_t most_edges = INT64_MAX;
};

enum class MaskRule {
  // Scales the outline from the box to the target and fills it as the COCO API does, each part by
  // the even-odd rule. The values are 0 and 1.
  kRasterize,
  // RoIAlign of the bitmap, with a sample in each pixel or more. Only a bitmap's level edges are
  // listed: from left to right where it begins, going down, and from right to left where it ends.
  kAverage,
};

inline constexpr int kLargestMaskSide = 62;

// boxes: [R, 4] fp32. images, objects: [R] int64. Returns [R, side, side] fp32.
torch::Tensor MaskTargets(const Outlines& outlines, const torch::Tensor& boxes,
                          const torch::Tensor& images, const torch::Tensor& objects, int side,
                          MaskRule rule);

torch::Tensor MaskTargetsReference(const Outlines& outlines, const torch::Tensor& boxes,
                                   const torch::Tensor& images, const torch::Tensor& objects,
                                   int side, MaskRule rule);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_
