#include "workloads/maskrcnn/model/examples.h"

namespace trainmark::maskrcnn {

Examples::Examples(const torch::Tensor& candidates, const torch::Tensor& matches,
                   const torch::Tensor& chosen, const GroundTruth& truth)
    : rows(chosen), boxes(rows.Gather(candidates)) {
  const torch::Tensor match = rows.Gather(matches);
  positive = rows.valid & (match >= 0);
  objects = match.clamp_min(0).to(torch::kLong);
  labels = truth.labels.index({rows.images, objects}) * positive;
  targets = truth.boxes.index({rows.images, objects});
}

torch::Tensor Examples::BoxLoss(const torch::Tensor& deltas, const Geometry& geometry,
                                DeltaWeights weights, double beta) const {
  // Rows that are not positive may have empty boxes, whose target deltas are not finite.
  const torch::Tensor wanted =
      torch::where(positive.unsqueeze(1), geometry.Encode(boxes, targets, weights), 0);
  return rows.Mean(torch::smooth_l1_loss(deltas, wanted, at::Reduction::None, beta).sum(1) *
                   positive);
}

}  // namespace trainmark::maskrcnn
