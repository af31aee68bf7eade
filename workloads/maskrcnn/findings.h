// Detections as they lie on the original images.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_FINDINGS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_FINDINGS_H_

#include <cstdint>
#include <vector>

#include "common/data/batch.h"
#include "common/data/image.h"
#include "workloads/maskrcnn/coco/mask.h"
#include "workloads/maskrcnn/kernels/corners.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/model.h"

namespace trainmark::maskrcnn {

struct Finding {
  int64_t image = 0;  // Its place in the batch.
  int64_t label = 0;
  double score = 0;
  coco::Box box = {};
  coco::Mask mask = {0, 0};
};

// Waits for the device, and then runs on all threads.
std::vector<Finding> PlaceOnImages(const Detections& detections, const Batch& batch,
                                   const Geometry& geometry);

// Pads the [side, side] `probabilities` by one, scales them bilinearly to whole pixels around the
// box, and keeps what is above a half. The references agree on this.
coco::Mask Paste(const float* probabilities, int side, Corners box, ImageSize image);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_FINDINGS_H_
