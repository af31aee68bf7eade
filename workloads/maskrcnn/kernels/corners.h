// The box type of the kernels, with its area and IoU. These round identically on every device, so
// that all devices break ties in the same way.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_

#include "common/kernels/gpu/kernel.h"

namespace trainmark::maskrcnn {

// A box in pixels. Its width is x1 - x0 + side_offset, and likewise its height. `side_offset` is 1
// if x1 and y1 are the last pixel inside the box, as in Detectron, and 0 otherwise.
struct alignas(16) Corners {
  float x0;
  float y0;
  float x1;
  float y1;
};

TM_DEVICE float AreaOf(Corners box, float side_offset) {
  return gpu::MultiplyUnfused(box.x1 - box.x0 + side_offset, box.y1 - box.y0 + side_offset);
}

// Intersection over union.
TM_DEVICE float Iou(Corners a, Corners b, float side_offset) {
  const auto common = [&](float a0, float a1, float b0, float b1) {
    const float length = (a1 < b1 ? a1 : b1) - (a0 > b0 ? a0 : b0) + side_offset;
    return length > 0 ? length : 0;
  };
  const float shared =
      gpu::MultiplyUnfused(common(a.x0, a.x1, b.x0, b.x1), common(a.y0, a.y1, b.y0, b.y1));
  return shared / (AreaOf(a, side_offset) + AreaOf(b, side_offset) - shared);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_
