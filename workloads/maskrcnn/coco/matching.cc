#include "workloads/maskrcnn/coco/matching.h"

#include <algorithm>
#include <vector>

namespace trainmark::coco {
namespace {

// As NumPy's linspace rounds them, which matters for an overlap such as 3/5.
double Threshold(int index) {
  return index + 1 == kThresholds ? 0.95 : 0.5 + index * ((0.95 - 0.5) / (kThresholds - 1));
}

// Any part of a crowd is a full match.
double Overlap(double shared, double detected, double annotated, bool crowd) {
  return shared > 0 ? shared / (crowd ? detected : detected + annotated - shared) : 0;
}

double SharedArea(const Box& a, const Box& b) {
  const double width = std::min(a.left + a.width, b.left + b.width) - std::max(a.left, b.left);
  const double height = std::min(a.top + a.height, b.top + b.height) - std::max(a.top, b.top);
  return width > 0 && height > 0 ? width * height : 0;
}

// [detections, objects]
std::vector<double> Overlaps(std::span<const Judged> detections,
                             std::span<const Object* const> objects, const AnnotatedImage& image,
                             Shape shape) {
  std::vector<double> overlaps;
  if (objects.empty()) return overlaps;
  overlaps.reserve(detections.size() * objects.size());
  if (shape == Shape::kBox) {
    for (const Judged& judged : detections) {
      const Box& box = judged.detection->box;
      for (const Object* object : objects) {
        overlaps.push_back(
            Overlap(SharedArea(box, object->box), box.area(), object->box.area(), object->crowd));
      }
    }
    return overlaps;
  }
  std::vector<Mask> masks;
  masks.reserve(objects.size());
  for (const Object* object : objects) masks.push_back(image.MaskOf(object->segmentation));
  for (const Judged& judged : detections) {
    const Mask mask = image.MaskOf(judged.detection->segmentation);
    const int64_t area = mask.Area();
    for (size_t i = 0; i < objects.size(); ++i) {
      overlaps.push_back(
          Overlap(mask.SharedArea(masks[i]), area, masks[i].Area(), objects[i]->crowd));
    }
  }
  return overlaps;
}

// The free object that overlaps most, the last of equals, or -1. Any that counts comes before those
// that do not.
int BestMatch(std::span<const Object* const> objects, const double* overlaps,
              const std::vector<bool>& taken, const SizeRange& size, double threshold) {
  int best = -1;
  for (const bool counting : {true, false}) {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (overlaps[i] < threshold || taken[i] || size.Counts(*objects[i]) != counting) continue;
      threshold = overlaps[i];
      best = i;
    }
    if (best >= 0) break;
  }
  return best;
}

}  // namespace

void Judge(std::span<Judged> detections, const Annotations& annotations, Shape shape) {
  const AnnotatedImage& image = annotations.images[detections[0].detection->image];
  const int64_t category = annotations.categories[detections[0].detection->category].id;
  std::vector<const Object*> objects;
  for (const Object& object : image.objects) {
    if (object.category_id == category) objects.push_back(&object);
  }
  const std::vector<double> overlaps = Overlaps(detections, objects, image, shape);
  std::vector<bool> taken;
  for (size_t size = 0; size < kSizes.size(); ++size) {
    for (int level = 0; level < kThresholds; ++level) {
      taken.assign(objects.size(), false);
      for (size_t i = 0; i < detections.size(); ++i) {
        Verdict& verdict = detections[i].by_size[size];
        const int match = BestMatch(objects, overlaps.data() + i * objects.size(), taken,
                                    kSizes[size], Threshold(level));
        if (match < 0) {
          verdict.wrong[level] = kSizes[size].Holds(detections[i].detection->area);
        } else {
          verdict.right[level] = kSizes[size].Counts(*objects[match]);
          taken[match] = !objects[match]->crowd;
        }
      }
    }
  }
}

}  // namespace trainmark::coco
