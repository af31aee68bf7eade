// Anchors are numbered by level, row, column and ratio. A cell is a pixel of a level.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_

#include <cstdint>
#include <vector>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/roi_align.h"

namespace trainmark::maskrcnn {

struct Cells {
  // int64, for each anchor that was asked about.
  torch::Tensor level;
  torch::Tensor row;
  torch::Tensor column;
  torch::Tensor ratio;
  // Those of the level.
  torch::Tensor height;
  torch::Tensor width;
};

class Anchors {
 public:
  Anchors(const ModelConfig& config, int levels, torch::Device device);

  int64_t per_cell() const { return around_origin_.size(1); }

  // Returns [A, 4], for the pyramid of an input that is `height` by `width`.
  torch::Tensor Lay(const Pyramid& pyramid, int64_t height, int64_t width) const;

  Cells Locate(const Pyramid& pyramid, const torch::Tensor& anchors) const;

 private:
  bool detectron_;
  torch::Tensor around_origin_;  // [levels, ratios, 4]
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_ANCHORS_H_
