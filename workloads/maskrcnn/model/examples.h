#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_

#include "torch/types.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/model/geometry.h"
#include "workloads/maskrcnn/model/rows.h"

namespace trainmark::maskrcnn {

// What a batch of N images shows, padded to G objects.
struct Objects {
  torch::Tensor boxes;   // [N, G, 4]
  torch::Tensor labels;  // [N, G] int64, from 1.
  torch::Tensor counts;  // [N] int32
  Outlines outlines;
};

// The anchors or proposals that a loss is taken over.
struct Examples {
  // candidates: [N or 1, A, 4]. `matches` and `chosen` are what Match and Sample make of them.
  Examples(const torch::Tensor& candidates, const torch::Tensor& matches,
           const torch::Tensor& chosen, const Objects& truth);

  // The smooth L1 distance of `deltas`, [R, 4], from those that take each positive box to its
  // object: summed over the positives, and divided by the number of all examples.
  torch::Tensor BoxLoss(const torch::Tensor& deltas, const Geometry& geometry, DeltaWeights weights,
                        double beta) const;

  Rows rows;
  torch::Tensor boxes;     // [R, 4]
  torch::Tensor positive;  // [R] bool
  torch::Tensor labels;    // [R]. Zero unless it is positive.
  // The number and the box of its object, which mean nothing unless it is positive.
  torch::Tensor objects;
  torch::Tensor targets;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_EXAMPLES_H_
