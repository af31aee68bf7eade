// The ResNet image classifier.

#ifndef TRAINMARK_WORKLOADS_RESNET_MODEL_MODEL_H_
#define TRAINMARK_WORKLOADS_RESNET_MODEL_MODEL_H_

#include <cstdint>

#include "common/nn/backbone.h"
#include "common/nn/linear.h"
#include "torch/types.h"
#include "workloads/resnet/config.pb.h"

namespace trainmark::resnet {

// A backbone, global average pooling and a linear classifier. The parameters have torchvision's
// names.
class ResNet : public Backbone {
 public:
  ResNet(const ModelConfig& config, uint64_t seed);

  // images: [N, 3, H, W], normalised. Returns [N, classes] fp32 logits.
  torch::Tensor Classify(const torch::Tensor& images) const;

 private:
  const Linear classifier_;
};

}  // namespace trainmark::resnet

#endif  // TRAINMARK_WORKLOADS_RESNET_MODEL_MODEL_H_
