// The mask head of Mask R-CNN. R: rows (see rows.h). C: channels.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_

#include <vector>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/parameters.h"

namespace trainmark::maskrcnn {

// A stack of 3x3 convolutions, a transposed convolution that doubles the resolution, and a 1x1
// convolution with an output for each class.
class MaskHead {
 public:
  MaskHead(const ModelConfig& config, LayerMaker make);

  int bins() const { return config_.bins(); }

  // Computes the mask logits for each row's label only, not for every class.
  //   pooled: [R, bins, bins, C]. labels: [R]. Returns [R, 2 * bins, 2 * bins] fp32.
  torch::Tensor Logits(const torch::Tensor& pooled, const torch::Tensor& labels) const;

  // The mean binary cross-entropy over `examples`, which are positives or padding. Examples whose
  // object has no mask are left out.
  torch::Tensor Loss(const torch::Tensor& pooled, const Examples& examples,
                     const Outlines& outlines) const;

 private:
  MaskHeadConfig config_;
  std::vector<Layer> hidden_;
  Layer upsample_;
  Layer logits_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_
