// Arithmetic on boxes. A box is [..., 4] fp32: x0, y0, x1, y1 in pixels of the network's input.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"

namespace trainmark::maskrcnn {

// Deltas take one box to another: the shift of the centre over the size, and the logarithm of the
// ratio of sizes. Each is multiplied by its weight.
struct DeltaWeights {
  double shift = 1;
  double size = 1;
};

class Geometry {
 public:
  explicit Geometry(ModelConfig::Geometry kind) : extra_(kind == ModelConfig::detectron ? 1 : 0) {}

  // What a side has beyond the difference of its coordinates.
  float extra() const { return extra_; }

  // [..., 2]: width and height.
  torch::Tensor Sides(const torch::Tensor& boxes) const;
  // Whether neither side is shorter than `least`, or NaN.
  torch::Tensor AtLeast(const torch::Tensor& boxes, double least) const;

  // `sizes` are the images' widths and heights, as [..., 2].
  torch::Tensor Clip(const torch::Tensor& boxes, const torch::Tensor& sizes) const;
  torch::Tensor Inside(const torch::Tensor& boxes, const torch::Tensor& sizes) const;

  torch::Tensor Encode(const torch::Tensor& from, const torch::Tensor& to,
                       DeltaWeights weights) const;
  // A side grows by a factor of at most 1000 / 16.
  torch::Tensor Decode(const torch::Tensor& from, const torch::Tensor& deltas,
                       DeltaWeights weights) const;

 private:
  float extra_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_GEOMETRY_H_
