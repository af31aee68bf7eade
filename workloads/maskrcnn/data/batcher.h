// Collates images and their training targets into a padded batch.
//
// N: images. G: objects per image. P: parts (polygons) per object. E: edges per image.
//   pixels      [N, H, W, 3] uint8   each resized image, in the top left corner
//   sizes       [N, 2] fp32          the width and height of the resized image
//   original    [N, 2] int32         the width and height before resizing
//   boxes       [N, G, 4] fp32       x0, y0, x1, y1 in pixels of the resized image
//   labels      [N, G] int64         zero for padding
//   counts      [N] int32            the number of objects that are not padding
//   edges       [N, E, 4] fp32       see Outlines in kernels/mask_targets.h
//   starts      [N, G, P + 1] int32  see Outlines
//   edge_slots  [N, S] uint8         only its shape is used: no object has more than S edges

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_DATA_BATCHER_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_DATA_BATCHER_H_

#include <span>
#include <vector>

#include "common/data/batch.h"
#include "common/data/image.h"
#include "common/device/fast_path.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/data/labels.h"
#include "workloads/maskrcnn/data/targets.h"

namespace trainmark::maskrcnn {

// One decoded image with its training targets, before it is resized.
struct Scene {
  int64_t id;
  Image image;
  InputTransform transform;
  std::vector<Target> targets = {};
};

enum class Shapes {
  // Pads no more than the batch needs.
  kTight,
  // Pads to one shape for portrait images and one for all others, since CUDA graphs and autotuned
  // convolutions need fixed shapes. A batch still gets a larger shape if an image has more than
  // kObjectSlotMultiple objects, or unusually many parts or edges.
  kFixed,
};

inline constexpr int kObjectSlotMultiple = 100;

inline Shapes ShapesFor(torch::Device device) {
  return ActsAsGpu(device) ? Shapes::kFixed : Shapes::kTight;
}

inline bool IsPortrait(ImageSize size) { return size.width < size.height; }

Batch MakeBatch(std::span<const Scene> scenes, const MaskRcnnConfig& config, const Labels& labels,
                Shapes shapes);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_BATCHER_H_
