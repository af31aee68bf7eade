// Converts an image's annotations to training targets, in pixels of the network's input.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "common/data/image.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/coco/annotations.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::maskrcnn {

// How an image is resized and mirrored to become the network's input.
struct InputTransform {
  ImageSize original;
  ImageSize size;
  bool mirrored = false;
};

// Returns the size that the MLPerf reference resizes an image to, multiplied by `factor`.
ImageSize ScaledSize(ImageSize original, const InputConfig& config, double factor = 1);

// Whether training uses the object: it is not a crowd, and part of its box is within the image.
bool IsUsable(const coco::Object& object, const coco::AnnotatedImage& image,
              const ModelConfig& config);

struct Target {
  int64_t category_id;
  Corners box;
  // The edges of each part of the outline. See Outlines in kernels/mask_targets.h.
  std::vector<std::vector<Corners>> parts;
};

// Returns a target for each usable object.
std::vector<Target> TargetsOf(const coco::AnnotatedImage& image, const InputTransform& transform,
                              const ModelConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_
