// Assigns anchors or proposals to ground-truth boxes, like torchvision's Matcher.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_

#include "torch/types.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::maskrcnn {

// Matches each box with the object that has the highest IoU with it. The first object wins a tie.
//   boxes: [N, A, 4] fp32, or [1, A, 4] if all N images share them.
//   objects: [N, G, 4] fp32, with G at least 1.
//   counts: [N] int32, the number of objects that are not padding.
// Returns [N, A] int32: the index of an object, kBackground or kIgnored.
torch::Tensor Match(const torch::Tensor& boxes, const torch::Tensor& objects,
                    const torch::Tensor& counts, const MatchRule& rule);

torch::Tensor MatchReference(const torch::Tensor& boxes, const torch::Tensor& objects,
                             const torch::Tensor& counts, const MatchRule& rule);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_
