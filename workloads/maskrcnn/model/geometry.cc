#include "workloads/maskrcnn/model/geometry.h"

#include <cmath>

namespace trainmark::maskrcnn {
namespace {

torch::Tensor TopLeft(const torch::Tensor& boxes) { return boxes.narrow(-1, 0, 2); }
torch::Tensor BottomRight(const torch::Tensor& boxes) { return boxes.narrow(-1, 2, 2); }

}  // namespace

torch::Tensor Geometry::Sides(const torch::Tensor& boxes) const {
  return BottomRight(boxes) - TopLeft(boxes) + side_offset_;
}

torch::Tensor Geometry::HasMinSide(const torch::Tensor& boxes, double min_side) const {
  const torch::Tensor enough = Sides(boxes) >= min_side;
  return enough.select(-1, 0) & enough.select(-1, 1);
}

torch::Tensor Geometry::Clip(const torch::Tensor& boxes, const torch::Tensor& sizes) const {
  return boxes.clamp_min(0).minimum(torch::cat({sizes, sizes}, -1) - side_offset_);
}

torch::Tensor Geometry::Inside(const torch::Tensor& boxes, const torch::Tensor& sizes) const {
  const auto within = [&](int axis) {
    return (boxes.select(-1, axis) >= 0) & (boxes.select(-1, axis + 2) < sizes.select(-1, axis));
  };
  return within(0) & within(1);
}

torch::Tensor Geometry::Encode(const torch::Tensor& from, const torch::Tensor& to,
                               DeltaWeights weights) const {
  const torch::Tensor sides = Sides(from);
  const torch::Tensor new_sides = Sides(to);
  const torch::Tensor shift = TopLeft(to).add(new_sides, 0.5) - TopLeft(from).add(sides, 0.5);
  return torch::cat({weights.shift * shift / sides, weights.size * (new_sides / sides).log()}, -1);
}

torch::Tensor Geometry::Decode(const torch::Tensor& from, const torch::Tensor& deltas,
                               DeltaWeights weights) const {
  const torch::Tensor sides = Sides(from);
  const torch::Tensor centre =
      TopLeft(from).add(sides, 0.5).addcmul(TopLeft(deltas), sides, 1 / weights.shift);
  const torch::Tensor new_sides =
      (BottomRight(deltas) / weights.size).clamp_max(std::log(1000.0 / 16)).exp() * sides;
  return torch::cat({centre.sub(new_sides, 0.5), centre.add(new_sides, 0.5) - side_offset_}, -1);
}

}  // namespace trainmark::maskrcnn
