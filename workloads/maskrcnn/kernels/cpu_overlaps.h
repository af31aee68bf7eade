// The single-threaded inner loops of suppression and matching.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_

#include <span>

#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::maskrcnn::cpu {

// `kept` has the candidates to begin with, and the survivors afterwards.
void Suppress(std::span<const Corners> boxes, float extra, float threshold, bool* kept);

inline constexpr int kBoxesAtOnce = 512;

struct BestObjects {
  float overlap[kBoxesAtOnce];  // -1 without objects.
  int object[kBoxesAtOnce];     // The first of equals.
};

// Takes at most kBoxesAtOnce boxes. Also writes each object's largest overlap with any of them.
void FindBestObjects(std::span<const Corners> boxes, std::span<const Corners> objects, float extra,
                     BestObjects& best, float* largest);

}  // namespace trainmark::maskrcnn::cpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_CPU_OVERLAPS_H_
