#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

// Greedy non-maximum suppression in L lists of K boxes: a candidate survives unless it overlaps an
// earlier survivor by more than `threshold`. K is at most 16,384. corners.h explains `extra`.
//   boxes: [L, K, 4] fp32, the best first. candidates: [L, K] bool. Returns [L, K] bool.
torch::Tensor Suppress(const torch::Tensor& boxes, const torch::Tensor& candidates, float extra,
                       float threshold);

// It takes one step for each of the K places, in all lists at once.
torch::Tensor SuppressReference(const torch::Tensor& boxes, const torch::Tensor& candidates,
                                float extra, float threshold);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_
