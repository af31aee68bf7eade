// The single-threaded inner loops of non-maximum suppression (NMS) and of matching.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_

#include <span>

#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::maskrcnn::cpu {

// `kept` has a flag for each box. It marks the candidates on entry, and the survivors on return.
void Nms(std::span<const Corners> boxes, float side_offset, float threshold, bool* kept);

inline constexpr int kBoxesAtOnce = 512;

struct BestObjects {
  float overlap[kBoxesAtOnce];  // Each box's highest IoU, or -1 if there are no objects.
  int object[kBoxesAtOnce];     // The object with that IoU. The first wins a tie.
};

// Finds the best object for each of at most kBoxesAtOnce boxes. Also writes each object's highest
// IoU with any of these boxes to `largest`.
void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects,
                     float side_offset, BestObjects& best, float* largest);

}  // namespace trainmark::maskrcnn::cpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_
