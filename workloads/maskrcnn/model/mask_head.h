#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_

#include <vector>

#include "torch/types.h"
#include "workloads/maskrcnn/config.pb.h"
#include "workloads/maskrcnn/kernels/mask_targets.h"
#include "workloads/maskrcnn/model/examples.h"
#include "workloads/maskrcnn/model/parameters.h"

namespace trainmark::maskrcnn {

// 3x3 convolutions, a transposed one that doubles the size, and a 1x1 one for each class.
class MaskHead {
 public:
  MaskHead(const ModelConfig& config, LayerMaker make);

  int bins() const { return config_.bins(); }

  // Only each row's own class is computed.
  //   pooled: [R, bins, bins, C]. labels: [R]. Returns [R, 2 * bins, 2 * bins] fp32.
  torch::Tensor Logits(const torch::Tensor& pooled, const torch::Tensor& labels) const;

  // `examples` are positives. Those whose object has only a box do not count.
  torch::Tensor Loss(const torch::Tensor& pooled, const Examples& examples,
                     const Outlines& outlines) const;

 private:
  MaskHeadConfig config_;
  std::vector<Layer> hidden_;
  Layer doubling_;
  Layer logits_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_MASK_HEAD_H_
