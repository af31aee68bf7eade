// The first half of COCO's evaluation: matches the detections on one image with its objects, like
// COCOeval.evaluateImg in pycocotools.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_MATCHING_H_

#include <array>
#include <bitset>
#include <span>

#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/data/coco/results.h"

namespace trainmark::coco {

enum class IouType { kBox, kMask };

// The number of IoU thresholds, which are 0.5, 0.55, ..., 0.95.
inline constexpr int kThresholds = 10;

struct AreaRange {
  bool Contains(double area) const { return area >= min_area && area <= max_area; }
  // Whether it is a false negative if no detection matches the object.
  bool RequiresMatch(const Object& object) const { return !object.crowd && Contains(object.area); }

  double min_area;
  double max_area;
};

// All, small, medium and large objects, by area in pixels.
inline constexpr std::array<AreaRange, 4> kAreaRanges = {
    {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}}};

// Each set has a bit for each IoU threshold. Where neither bit is set, the detection is ignored.
struct MatchOutcome {
  std::bitset<kThresholds> true_positives;
  std::bitset<kThresholds> false_positives;
};

struct MatchedDetection {
  const Detection* detection;
  int rank = 0;  // By score, among the detections of the same image and category.
  std::array<MatchOutcome, kAreaRanges.size()> by_area_range = {};
};

// Fills in `by_area_range`. `detections` must not be empty, must share one image and category, and
// must be sorted by falling score.
void MatchDetections(std::span<MatchedDetection> detections, const Annotations& annotations,
                     IouType iou_type);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_COCO_MATCHING_H_
