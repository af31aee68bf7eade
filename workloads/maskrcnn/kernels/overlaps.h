// IoU in plain ATen, for the references of NMS and matching.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

// The fraction of decisions in which a correct kernel may differ from its reference. Rounding
// decides between IoUs that tie or that lie on a threshold.
inline constexpr double kTieTolerance = 0.02;

// Returns the intersection over union of each pair of boxes, rounded as in corners.h.
//   a: [N or 1, A, 4]. b: [N, B, 4]. Returns [N, A, B].
inline torch::Tensor PairwiseIou(const torch::Tensor& a, const torch::Tensor& b,
                                 float side_offset) {
  const auto area = [&](const torch::Tensor& sides) {
    return sides.select(-1, 0) * sides.select(-1, 1);
  };
  const auto rows = a.unsqueeze(2).chunk(2, -1);
  const auto columns = b.unsqueeze(1).chunk(2, -1);
  const torch::Tensor shared =
      area((rows[1].minimum(columns[1]) - rows[0].maximum(columns[0]) + side_offset).clamp_min(0));
  return shared / (area(rows[1] - rows[0] + side_offset) +
                   area(columns[1] - columns[0] + side_offset) - shared);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_
