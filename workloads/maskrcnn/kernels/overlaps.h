#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

// Rounding decides between overlaps that tie, or that lie on a threshold. So a right kernel may
// differ from its reference in this share of its choices.
inline constexpr double kShareOfTies = 0.02;

// Intersection over union of each pair, rounded as corners.h does it.
//   a: [N or 1, A, 4]. b: [N, B, 4]. Returns [N, A, B].
inline torch::Tensor Overlaps(const torch::Tensor& a, const torch::Tensor& b, float extra) {
  const auto area = [&](const torch::Tensor& sides) {
    return sides.select(-1, 0) * sides.select(-1, 1);
  };
  const auto rows = a.unsqueeze(2).chunk(2, -1);
  const auto columns = b.unsqueeze(1).chunk(2, -1);
  const torch::Tensor shared =
      area((rows[1].minimum(columns[1]) - rows[0].maximum(columns[0]) + extra).clamp_min(0));
  return shared /
         (area(rows[1] - rows[0] + extra) + area(columns[1] - columns[0] + extra) - shared);
}

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_OVERLAPS_H_
