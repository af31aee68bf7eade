// COCO's result files: a JSON list of detections, with boxes, masks or both.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_COCO_RESULTS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_COCO_RESULTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/formats/json.h"
#include "workloads/maskrcnn/coco/annotations.h"
#include "workloads/maskrcnn/coco/mask.h"
#include "workloads/maskrcnn/coco/segmentation.h"

namespace trainmark::coco {

struct Detection {
  // Places in the annotations.
  int image;
  int category;
  double score;
  // As in the COCO API, the area is the box's if there is one, even when masks are scored.
  double area;
  Box box;
  Segmentation segmentation;
};

struct Results {
  std::vector<Detection> detections;  // In the order of the file.
  // What every one of them has, which is both if there are none.
  bool have_boxes = true;
  bool have_masks = true;
  // Of a category that the annotations lack. They are left out, as in the COCO API.
  int64_t strays = 0;
};

absl::StatusOr<Results> ParseResults(std::string text, const Annotations& annotations);

// The values of the keys "bbox" and "segmentation".
Json ToJson(const Box& box);
Json ToJson(const Mask& mask);

}  // namespace trainmark::coco

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_COCO_RESULTS_H_
