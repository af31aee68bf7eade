// Boxes in kernels. Every device rounds these alike, so that all agree on ties.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_

#include "common/kernels/gpu/kernel.h"

namespace trainmark::maskrcnn {

// Functions take `extra`, which is added to a difference of coordinates to give a side. It is 1
// where x1 and y1 name the last pixel within the box, and else 0.
struct alignas(16) Corners {
  float x0;
  float y0;
  float x1;
  float y1;
};

TM_DEVICE float AreaOf(Corners box, float extra) {
  return gpu::RoundedProduct(box.x1 - box.x0 + extra, box.y1 - box.y0 + extra);
}

// Intersection over union.
TM_DEVICE float Overlap(Corners a, Corners b, float extra) {
  const auto common = [&](float a0, float a1, float b0, float b1) {
    const float length = (a1 < b1 ? a1 : b1) - (a0 > b0 ? a0 : b0) + extra;
    return length > 0 ? length : 0;
  };
  const float shared =
      gpu::RoundedProduct(common(a.x0, a.x1, b.x0, b.x1), common(a.y0, a.y1, b.y0, b.y1));
  return shared / (AreaOf(a, extra) + AreaOf(b, extra) - shared);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CORNERS_H_
