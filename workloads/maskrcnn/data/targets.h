// From an image's annotations to what the network should find in its input.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "common/data/image.h"
#include "workloads/maskrcnn/coco/annotations.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::maskrcnn {

// How an image becomes the network's input.
struct View {
  ImageSize original;
  ImageSize size;
  bool mirrored = false;
};

// The size that the reference scales an image to, with both limits multiplied by `factor`.
ImageSize ScaledSize(ImageSize original, const InputConfig& config, double factor = 1);

// Whether training uses it: it is no crowd, and something of its box is within the image.
bool IsUsable(const coco::Object& object, const coco::AnnotatedImage& image,
              const ModelConfig& config);

struct Target {
  int64_t category_id;
  Corners box;
  std::vector<std::vector<Corners>> parts;  // The edges of each, as mask_targets.h wants them.
};

// Of the usable objects.
std::vector<Target> TargetsOf(const coco::AnnotatedImage& image, const View& view,
                              const ModelConfig& config);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_TARGETS_H_
