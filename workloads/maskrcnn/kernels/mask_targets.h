// Computes the mask head's training targets: the mask of an object, cropped to a box and resized.
// Objects are sent to the device as the edges of their outlines, which take about a thousandth of
// the memory of bitmaps.
//
// N: images. G: objects per image. P: parts (polygons) per object. E: edges per image. R: boxes.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Outlines {
  torch::Tensor edges;  // [N, E, 4] fp32: x0, y0, x1, y1, in pixels.
  // [N, G, P + 1] int32: the index in `edges` at which each part of an object starts, and then the
  // index at which its last part ends. Parts may be empty.
  torch::Tensor starts;
  // An upper bound on the edges of one object. The reference uses fixed shapes, so its work grows
  // with this bound.
  int64_t max_edges = INT64_MAX;
};

enum class MaskRule {
  // Scales the outline from the box to the target's size and fills it as the COCO API does, each
  // part by the even-odd rule. The values are 0 or 1.
  kRasterize,
  // Applies RoIAlign to the object's bitmap, with at least one sample per pixel. The outline lists
  // only the bitmap's horizontal edges: top edges point right, and bottom edges point left.
  kAverage,
};

inline constexpr int kMaxMaskSide = 62;

//   boxes: [R, 4] fp32, in pixels. images, objects: [R] int64, the image and object of each box.
// Returns [R, side, side] fp32. `side` is at most kMaxMaskSide.
torch::Tensor MaskTargets(const Outlines& outlines, const torch::Tensor& boxes,
                          const torch::Tensor& images, const torch::Tensor& objects, int side,
                          MaskRule rule);

torch::Tensor MaskTargetsReference(const Outlines& outlines, const torch::Tensor& boxes,
                                   const torch::Tensor& images, const torch::Tensor& objects,
                                   int side, MaskRule rule);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_TARGETS_H_
