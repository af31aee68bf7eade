#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_

#include "torch/types.h"
#include "workloads/maskrcnn/kernels/match_rule.h"

namespace trainmark::maskrcnn {

// Matches each box with the object that it overlaps most, the first of equals.
//   boxes: [N, A, 4] fp32, or [1, A, 4] for all images. objects: [N, G, 4] fp32, G at least 1.
//   counts: [N] int32, the objects that are not padding. Returns [N, A] int32.
torch::Tensor Match(const torch::Tensor& boxes, const torch::Tensor& objects,
                    const torch::Tensor& counts, const MatchRule& rule);

torch::Tensor MatchReference(const torch::Tensor& boxes, const torch::Tensor& objects,
                             const torch::Tensor& counts, const MatchRule& rule);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MATCHING_H_
