#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::gpu {

// A thread for each box of each image. For a rule that rescues, a first launch without `matches`
// finds `largest`.
struct MatchBoxes {
  TM_DEVICE void Run(Place place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int64_t image = index / boxes_per_image;
    if (image >= images) return;
    const maskrcnn::Corners box = boxes[shared_boxes ? index % boxes_per_image : index];
    float best_overlap = -1;
    int best = 0;
    bool rescued = false;
    for (int i = 0; i < counts[image]; ++i) {
      const int64_t object = image * objects_per_image + i;
      const float overlap = Overlap(box, objects[object], rule.extra);
      if (overlap > best_overlap) {
        best_overlap = overlap;
        best = i;
      }
      if (!rule.rescue || !(overlap > 0)) continue;
      if (matches == nullptr && overlap > largest[object]) RaiseTo(overlap, largest[object]);
      rescued |= overlap == largest[object];
    }
    if (matches != nullptr) matches[index] = rescued ? best : rule.MatchOf(best_overlap, best);
  }

  maskrcnn::MatchRule rule;
  int64_t images;
  int64_t boxes_per_image;
  int64_t objects_per_image;
  bool shared_boxes;  // Whether all images have the same.
  const maskrcnn::Corners* boxes;
  const maskrcnn::Corners* objects;
  const int32_t* counts;
  float* largest;  // Each object's overlap with any box. It starts at zero.
  int32_t* matches;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_
