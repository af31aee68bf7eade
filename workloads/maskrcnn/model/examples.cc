#include "workloads/maskrcnn/model/examples.h"

namespace trainmark::maskrcnn {

Examples::Examples(const torch::Tensor& candidates, const torch::Tensor& matches,
                   const torch::Tensor& chosen, const Objects& truth)
    : rows(chosen), boxes(rows.From(candidates)) {
  const torch::Tensor match = rows.From(matches);
  positive = rows.real & (match >= 0);
  objects = match.clamp_min(0).to(torch::kLong);
  labels = truth.labels.index({rows.images, objects}) * positive;
  targets = truth.boxes.index({rows.images, objects});
}

torch::Tensor Examples::BoxLoss(const torch::Tensor& deltas, const Geometry& geometry,
                                DeltaWeights weights, double beta) const {
  // Other rows may have no size, and so deltas that are not finite.
  const torch::Tensor wanted =
      torch::where(positive.unsqueeze(1), geometry.Encode(boxes, targets, weights), 0);
  return rows.Mean(torch::smooth_l1_loss(deltas, wanted, at::Reduction::None, beta).sum(1) *
                   positive);
}

}  // namespace trainmark::maskrcnn
