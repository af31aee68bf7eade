// RoIAlign (He et al., 2017) on all levels of a feature pyramid at once. As in Detectron, there is
// no shift by half a pixel, and a region is at least one pixel of its level wide and high.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_ROI_ALIGN_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_ROI_ALIGN_H_

#include <vector>

#include "torch/types.h"

namespace trainmark::maskrcnn {

// Level i has a stride of kFinestStride << i pixels of the image.
inline constexpr int kFinestStride = 4;

// Up to 8 levels of [N, C, H, W], kept channels-last.
using Pyramid = std::vector<torch::Tensor>;

struct Regions {
  torch::Tensor boxes;   // [R, 4] fp32, in pixels of the image.
  torch::Tensor images;  // [R] int64: the image of each region, in ascending order.
  torch::Tensor levels;  // [R] int64. A region with -1 is padding, and pools to zero.
  int bins;              // The number of output bins along each side of a region.
  int samples;           // The number of samples along each side of a bin (sampling_ratio).
};

// Returns [R, bins, bins, C] for each of up to three sets of regions. The result is differentiable
// with respect to the pyramid. Pooling all sets in one call lets the backward pass write each
// level's gradient once. The fast CPU version takes fp32 and bf16 with C a multiple of 16. The GPU
// version also takes fp16, and needs a multiple of 8. Other inputs use the reference.
std::vector<torch::Tensor> RoiAlign(const Pyramid& pyramid, const std::vector<Regions>& sets);

std::vector<torch::Tensor> RoiAlignReference(const Pyramid& pyramid,
                                             const std::vector<Regions>& sets);

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_ROI_ALIGN_H_
