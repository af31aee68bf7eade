// The anchor boxes of the region proposal network. A cell is one pixel of a pyramid level, and has
// an anchor for each aspect ratio. Anchors are numbered by level, then row, column and ratio.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_

#include <cstdint>
#include <vector>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/roi_align.h"

namespace trainmark::maskrcnn {

// Where some anchors lie in the pyramid. Each tensor is int64, with an element for each anchor.
struct Cells {
  torch::Tensor level;
  torch::Tensor row;
  torch::Tensor column;
  torch::Tensor ratio;
  // The size of the anchor's level, in cells.
  torch::Tensor height;
  torch::Tensor width;
};

class Anchors {
 public:
  Anchors(const ModelConfig& config, int levels, torch::Device device);

  int64_t per_cell() const { return base_anchors_.size(1); }

  // Returns all A anchors as [A, 4], in pixels. `height` and `width` are those of the padded input.
  torch::Tensor Generate(const Pyramid& pyramid, int64_t height, int64_t width) const;

  // anchors: [R] int64, indices into the result of Generate.
  Cells Locate(const Pyramid& pyramid, const torch::Tensor& anchors) const;

 private:
  bool detectron_;
  torch::Tensor base_anchors_;  // [levels, ratios, 4]
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_
