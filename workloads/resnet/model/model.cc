#include "workloads/resnet/model/model.h"

#include "common/nn/initialize.h"

namespace trainmark::resnet {

ResNet::ResNet(const ModelConfig& config, uint64_t seed)
    : Backbone(config.backbone(), seed),
      classifier_(Linear::Register(*this, "fc", {config.classes(), out_channels()})) {
  FillNormal(classifier_.weight, 0.01, seed, "fc");
}

torch::Tensor ResNet::Classify(const torch::Tensor& images) const {
  // Averaging in this order gives a gradient that is channels-last like the features.
  const torch::Tensor features = Forward(images).back().permute({0, 2, 3, 1}).mean({1, 2});
  return classifier_(features).to(torch::kFloat);
}

}  // namespace trainmark::resnet
