// Pairs the sampled anchors or proposals with their ground truth, for the losses. N: images. A:
// candidate boxes per image. R: rows (see rows.h).

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_

#include "torch/types.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/rows.h"

namespace trainmark::maskrcnn {

// The objects of each image, padded to G.
struct GroundTruth {
  torch::Tensor boxes;   // [N, G, 4]
  torch::Tensor labels;  // [N, G] int64, from 1.
  torch::Tensor counts;  // [N] int32
  Outlines outlines;
};

// The sampled anchors or proposals that a loss is computed over.
struct Examples {
  // candidates: [N or 1, A, 4]. `matches` is the result of Match, and `chosen` that of Sample.
  Examples(const torch::Tensor& candidates, const torch::Tensor& matches,
           const torch::Tensor& chosen, const GroundTruth& truth);

  // The smooth L1 loss between `deltas`, [R, 4], and the deltas that map each positive box to its
  // object. It is summed over the positives and divided by the number of all examples.
  torch::Tensor BoxLoss(const torch::Tensor& deltas, const Geometry& geometry, DeltaWeights weights,
                        double beta) const;

  Rows rows;
  torch::Tensor boxes;     // [R, 4]
  torch::Tensor positive;  // [R] bool
  torch::Tensor labels;    // [R]. Zero unless the example is positive.
  // The index, [R], and the box, [R, 4], of the matched object. Only meaningful for positives.
  torch::Tensor objects;
  torch::Tensor targets;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_
