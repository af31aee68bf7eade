// Converts the model's detections to boxes and masks in pixels of the original images, on the host.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PLACED_DETECTIONS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PLACED_DETECTIONS_H_

#include <cstdint>
#include <vector>

#include "common/data/batch.h"
#include "common/data/image.h"
#include "workloads/maskrcnn/data/coco/mask.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

struct PlacedDetection {
  int64_t image = 0;  // The image's index in the batch.
  int64_t label = 0;
  double score = 0;
  coco::Box box = {};
  coco::Mask mask = {0, 0};
};

// Drops the padding rows. Waits for the device, and then runs on all threads.
std::vector<PlacedDetection> PlaceOnImages(const Detections& detections, const Batch& batch,
                                           const Geometry& geometry);

// Pads the [side, side] `probabilities` by one pixel, resizes them bilinearly to the whole pixels
// around `box`, and thresholds them at 0.5. torchvision and the MLPerf reference both do this.
coco::Mask PasteMask(const float* probabilities, int side, Corners box, ImageSize image);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_EVAL_PLACED_DETECTIONS_H_
