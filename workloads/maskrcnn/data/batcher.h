// A batch of N images, with G objects of P parts and E edges for each, has:
//   pixels    [N, H, W, 3] uint8   each image at the top left
//   sizes     [N, 2] fp32          its width and height there
//   original  [N, 2] int32         those of its file
//   boxes     [N, G, 4] fp32
//   labels    [N, G] int64         zero for padding
//   counts    [N] int32
//   edges, starts                  the Outlines of mask_targets.h
//   edge_slots [N, S] uint8        only its shape counts: no object has more than S edges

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

struct Scene {
  int64_t id;
  Image image;
  View view;
  std::vector<Target> targets = {};
};

enum class Shapes {
  // No more padding than the batch needs.
  kTight,
  // One shape for upright images and one for the rest, as graphs and tuned convolutions want. An
  // image with more than kUsualObjects, or as odd in its outlines, still gets a larger one.
  kFixed,
};

inline constexpr int kUsualObjects = 100;

inline Shapes ShapesFor(torch::Device device) {
  return ActsAsGpu(device) ? Shapes::kFixed : Shapes::kTight;
}

inline bool IsUpright(ImageSize size) { return size.width < size.height; }

Batch MakeBatch(std::span<const Scene> scenes, const MaskRcnnConfig& config, const Labels& labels,
                Shapes shapes);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_DATA_BATCHER_H_
