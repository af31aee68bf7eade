// The end of the mask head, from the output of its upsampling to the logits of each region's class.
// R: regions. C: channels. Q: the pixels of a mask that each pixel of the input becomes.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_LOGITS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_LOGITS_H_

#include "torch/types.h"

namespace trainmark::maskrcnn {

// Returns the [R, H * W * Q] dot products of relu(x + bias) with each region's weights. It is
// differentiable, and may overwrite `x`.
//   x: [R, Q * C, H, W], channels-last. bias: [C]. weights: [R, C].
//
// The fast version is for a GPU, and never stores the output of the ReLU.
torch::Tensor MaskLogits(const torch::Tensor& x, const torch::Tensor& bias,
                         const torch::Tensor& weights);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_MASK_LOGITS_H_
