// Arithmetic on boxes. A box is [..., 4] fp32: x0, y0, x1, y1 in pixels of the network's input.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Deltas map one box to another: the shift of the centre divided by the size, and the logarithm of
// the ratio of the sizes. Each is multiplied by its weight.
struct DeltaWeights {
  double shift = 1;
  double size = 1;
};

class Geometry {
 public:
  explicit Geometry(ModelConfig::Geometry kind)
      : side_offset_(kind == ModelConfig::detectron ? 1 : 0) {}

  // A box's width is x1 - x0 + side_offset(). The offset is 1 for Detectron and 0 for torchvision.
  float side_offset() const { return side_offset_; }

  // Returns the widths and heights, as [..., 2].
  torch::Tensor Sides(const torch::Tensor& boxes) const;
  // Returns whether both sides of each box are at least `min_side`. A NaN side gives false.
  torch::Tensor HasMinSide(const torch::Tensor& boxes, double min_side) const;

  // `sizes` are the images' widths and heights, as [..., 2].
  torch::Tensor Clip(const torch::Tensor& boxes, const torch::Tensor& sizes) const;
  torch::Tensor Inside(const torch::Tensor& boxes, const torch::Tensor& sizes) const;

  // Returns the deltas, [..., 4], that map `from` to `to`.
  torch::Tensor Encode(const torch::Tensor& from, const torch::Tensor& to,
                       DeltaWeights weights) const;
  // The inverse of Encode, except that a side grows by a factor of at most 1000 / 16.
  torch::Tensor Decode(const torch::Tensor& from, const torch::Tensor& deltas,
                       DeltaWeights weights) const;

 private:
  float side_offset_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_
