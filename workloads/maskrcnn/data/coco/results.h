// COCO's result files: a JSON list of detections, with boxes, masks or both.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_RESULTS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_RESULTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/data/coco/mask.h"
#include "workloads/maskrcnn/data/coco/segmentation.h"

namespace trainmark::coco {

struct Detection {
  // Indices into Annotations::images and Annotations::categories.
  int image;
  int category;
  double score;
  // As in the COCO API, this is the box's area if there is a box, even when masks are evaluated.
  double area;
  Box box;
  Segmentation segmentation;
};

struct Results {
  std::vector<Detection> detections;  // In the order of the file.
  // Whether the detections have boxes and masks. All must agree. Both are true for an empty file.
  bool have_boxes = true;
  bool have_masks = true;
  // The number of detections whose category is not in the annotations. They are left out of
  // `detections`, as in the COCO API.
  int64_t unknown_category_count = 0;
};

absl::StatusOr<Results> ParseResults(std::string text, const Annotations& annotations);

// These return the JSON values of the keys "bbox" and "segmentation".
Json ToJson(const Box& box);
Json ToJson(const Mask& mask);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_COCO_RESULTS_H_
