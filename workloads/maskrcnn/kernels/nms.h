// Batched non-maximum suppression (NMS), with an output of fixed shape.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

// Runs greedy NMS on L independent lists of K boxes. A candidate survives unless its IoU with an
// earlier survivor exceeds `threshold`. K is at most 16,384. corners.h explains `side_offset`.
//   boxes: [L, K, 4] fp32, by falling score. candidates: [L, K] bool, false for boxes to skip.
// Returns [L, K] bool, true for the survivors.
torch::Tensor Nms(const torch::Tensor& boxes, const torch::Tensor& candidates, float side_offset,
                  float threshold);

// Takes K sequential steps, each of which handles one box of every list.
torch::Tensor NmsReference(const torch::Tensor& boxes, const torch::Tensor& candidates,
                           float side_offset, float threshold);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_NMS_H_
