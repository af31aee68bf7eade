// The GPU kernel of Match (see matching.h).

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_

#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::gpu {

// Runs a thread for each box of each image. If the rule allows low-quality matches, the kernel is
// first launched with null `matches` to compute `largest`.
struct MatchBoxes {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int64_t image = index / boxes_per_image;
    if (image >= images) return;
    const maskrcnn::Corners box = boxes[shared_boxes ? index % boxes_per_image : index];
    float best_overlap = -1;
    int best = 0;
    bool low_quality_match = false;
    for (int i = 0; i < counts[image]; ++i) {
      const int64_t object = image * objects_per_image + i;
      const float overlap = Iou(box, objects[object], rule.side_offset);
      if (overlap > best_overlap) {
        best_overlap = overlap;
        best = i;
      }
      if (!rule.allow_low_quality || !(overlap > 0)) continue;
      if (matches == nullptr && overlap > largest[object]) AtomicMax(overlap, largest[object]);
      low_quality_match |= overlap == largest[object];
    }
    if (matches != nullptr)
      matches[index] = low_quality_match ? best : rule.MatchOf(best_overlap, best);
  }

  maskrcnn::MatchRule rule;
  int64_t images;
  int64_t boxes_per_image;
  int64_t objects_per_image;
  bool shared_boxes;  // Whether all images have the same boxes.
  const maskrcnn::Corners* boxes;
  const maskrcnn::Corners* objects;
  const int32_t* counts;
  float* largest;  // Each object's highest IoU with any box. It must start at zero.
  int32_t* matches;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_MATCHING_H_
