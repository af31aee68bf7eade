// COCO's instance annotations. Keys that are not named here are ignored, as are the ids of objects.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_ANNOTATIONS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_ANNOTATIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/maskrcnn/coco/mask.h"
#include "workloads/maskrcnn/coco/segmentation.h"

namespace trainmark::coco {

struct Category {
  bool operator==(const Category&) const = default;

  int64_t id;
  std::string name;
};

struct Object {
  int64_t category_id = 0;
  Box box = {};
  double area = 0;  // Decides whether it counts as small, medium or large.
  bool crowd = false;
  Segmentation segmentation = {};  // Empty if it has only a box.
};

struct AnnotatedImage {
  Mask MaskOf(const Segmentation& segmentation) const { return segmentation.ToMask(height, width); }
  // Refuses runs of another size, and polygons whose mask would take too much memory.
  absl::Status CheckFits(const Segmentation& segmentation) const;

  int64_t id = 0;
  std::string file_name = {};
  int width = 0;
  int height = 0;
  std::vector<Object> objects = {};  // In the order of the file.
};

struct Annotations {
  std::optional<int> ImageIndex(int64_t id) const;
  std::optional<int> CategoryIndex(int64_t id) const;

  // Both in order of id.
  std::vector<AnnotatedImage> images;
  std::vector<Category> categories;
};

// An object without `bbox` or `area` gets its mask's, and one without `iscrowd` is no crowd.
absl::StatusOr<Annotations> ParseAnnotations(std::string text);
absl::StatusOr<Annotations> ReadAnnotations(const Path& file);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_ANNOTATIONS_H_
