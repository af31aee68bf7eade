// A parser for COCO's instance annotation files, such as instances_val2017.json. JSON keys without
// a field here are ignored, including the ids of objects.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ANNOTATIONS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ANNOTATIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "workloads/maskrcnn/data/coco/id.h"
#include "workloads/maskrcnn/data/coco/mask.h"
#include "workloads/maskrcnn/data/coco/segmentation.h"

namespace trainmark::coco {

struct Category {
  bool operator==(const Category&) const = default;

  Id id;
  std::string name;
};

struct Object {
  int64_t category_id = 0;  // The number of the id.
  Box box = {};
  double area = 0;  // In pixels. Evaluation uses it to class the object as small, medium or large.
  bool crowd = false;
  Segmentation segmentation = {};  // Empty if the object has only a box.
};

struct AnnotatedImage {
  Mask MaskOf(const Segmentation& segmentation) const { return segmentation.ToMask(height, width); }
  // Returns an error if the segmentation is a run-length encoding of another size than the image,
  // or has polygons whose mask would take too much memory.
  absl::Status CheckFits(const Segmentation& segmentation) const;

  Id id = {};
  std::string file_name = {};
  int width = 0;
  int height = 0;
  std::vector<Object> objects = {};  // In the order of the file.
};

struct Annotations {
  // These return the index in `images` or `categories`, or nullopt if no entry has the id.
  std::optional<int> ImageIndex(const Id& id) const;
  std::optional<int> CategoryIndex(const Id& id) const;

  // Both are sorted by id.
  std::vector<AnnotatedImage> images;
  std::vector<Category> categories;
};

// A missing `bbox` or `area` is computed from the object's mask. `iscrowd` defaults to false. An
// image without a `file_name` gets the last two parts of its `coco_url`, such as val2017/1.jpg,
// which is all that LVIS gives.
absl::StatusOr<Annotations> ParseAnnotations(std::string text);
absl::StatusOr<Annotations> ReadAnnotations(const Path& file);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_ANNOTATIONS_H_
