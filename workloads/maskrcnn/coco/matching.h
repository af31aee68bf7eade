// The first half of COCO's evaluation: which detections on one image found an object.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_MATCHING_H_

#include <array>
#include <bitset>
#include <span>

#include "workloads/maskrcnn/coco/annotations.h"
#include "workloads/maskrcnn/coco/results.h"

namespace trainmark::coco {

enum class Shape { kBox, kMask };

// The overlaps that count as found: 0.5, 0.55, ..., 0.95.
inline constexpr int kThresholds = 10;

struct SizeRange {
  bool Holds(double area) const { return area >= least && area <= most; }
  // Whether missing the object is a fault.
  bool Counts(const Object& object) const { return !object.crowd && Holds(object.area); }

  double least;
  double most;
};

// All, small, medium and large.
inline constexpr std::array<SizeRange, 4> kSizes = {
    {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}}};

// A bit for each threshold. With neither, the detection is ignored.
struct Verdict {
  std::bitset<kThresholds> right;
  std::bitset<kThresholds> wrong;
};

struct Judged {
  const Detection* detection;
  int rank = 0;  // Among those of its image and category, by score.
  std::array<Verdict, kSizes.size()> by_size = {};
};

// Fills in the verdicts on the detections of one image and category, which have the best first.
void Judge(std::span<Judged> detections, const Annotations& annotations, Shape shape);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_MATCHING_H_
