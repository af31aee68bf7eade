#include "workloads/maskrcnn/eval/coco_matching.h"

#include <algorithm>
#include <vector>

namespace trainmark::coco {
namespace {

// Rounds the thresholds as NumPy's linspace does, which matters for an IoU such as 3/5.
double Threshold(int index) {
  return index + 1 == kThresholds ? 0.95 : 0.5 + index * ((0.95 - 0.5) / (kThresholds - 1));
}

// For a crowd, the intersection is divided by the detection's area instead of the union, so a
// detection of any part of the crowd is a full match.
double Iou(double shared, double detected, double annotated, bool crowd) {
  return shared > 0 ? shared / (crowd ? detected : detected + annotated - shared) : 0;
}

double IntersectionArea(const Box& a, const Box& b) {
  const double width = std::min(a.left + a.width, b.left + b.width) - std::max(a.left, b.left);
  const double height = std::min(a.top + a.height, b.top + b.height) - std::max(a.top, b.top);
  return width > 0 && height > 0 ? width * height : 0;
}

// Returns a row-major matrix [detections, objects].
std::vector<double> PairwiseIou(std::span<const MatchedDetection> detections,
                                std::span<const Object* const> objects, const AnnotatedImage& image,
                                IouType iou_type) {
  std::vector<double> overlaps;
  if (objects.empty()) return overlaps;
  overlaps.reserve(detections.size() * objects.size());
  if (iou_type == IouType::kBox) {
    for (const MatchedDetection& matched : detections) {
      const Box& box = matched.detection->box;
      for (const Object* object : objects) {
        overlaps.push_back(
            Iou(IntersectionArea(box, object->box), box.area(), object->box.area(), object->crowd));
      }
    }
    return overlaps;
  }
  std::vector<Mask> masks;
  masks.reserve(objects.size());
  for (const Object* object : objects) masks.push_back(image.MaskOf(object->segmentation));
  for (const MatchedDetection& matched : detections) {
    const Mask mask = image.MaskOf(matched.detection->segmentation);
    const int64_t area = mask.Area();
    for (size_t i = 0; i < objects.size(); ++i) {
      overlaps.push_back(
          Iou(mask.IntersectionArea(masks[i]), area, masks[i].Area(), objects[i]->crowd));
    }
  }
  return overlaps;
}

// Returns the unmatched object with the highest IoU of at least `threshold`, or -1. The last one
// wins a tie. Objects that require a match take precedence over ignored ones.
int BestMatch(std::span<const Object* const> objects, const double* overlaps,
              const std::vector<bool>& taken, const AreaRange& area_range, double threshold) {
  int best = -1;
  for (const bool required : {true, false}) {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (overlaps[i] < threshold || taken[i] || area_range.RequiresMatch(*objects[i]) != required)
        continue;
      threshold = overlaps[i];
      best = i;
    }
    if (best >= 0) break;
  }
  return best;
}

}  // namespace

void MatchDetections(std::span<MatchedDetection> detections, const Annotations& annotations,
                     IouType iou_type) {
  const AnnotatedImage& image = annotations.images[detections[0].detection->image];
  const int64_t category = annotations.categories[detections[0].detection->category].id.number;
  std::vector<const Object*> objects;
  for (const Object& object : image.objects) {
    if (object.category_id == category) objects.push_back(&object);
  }
  const std::vector<double> overlaps = PairwiseIou(detections, objects, image, iou_type);
  std::vector<bool> taken;
  for (size_t area_range = 0; area_range < kAreaRanges.size(); ++area_range) {
    for (int threshold_index = 0; threshold_index < kThresholds; ++threshold_index) {
      taken.assign(objects.size(), false);
      for (size_t i = 0; i < detections.size(); ++i) {
        MatchOutcome& outcome = detections[i].by_area_range[area_range];
        const int match = BestMatch(objects, overlaps.data() + i * objects.size(), taken,
                                    kAreaRanges[area_range], Threshold(threshold_index));
        if (match < 0) {
          outcome.false_positives[threshold_index] =
              kAreaRanges[area_range].Contains(detections[i].detection->area);
        } else {
          outcome.true_positives[threshold_index] =
              kAreaRanges[area_range].RequiresMatch(*objects[match]);
          taken[match] = !objects[match]->crowd;
        }
      }
    }
  }
}

}  // namespace trainmark::coco
