#include "workloads/resnet/model.h"

#include "common/nn/initialize.h"

namespace trainmark::resnet {

ResNet::ResNet(const ModelConfig& config, uint64_t seed)
    : Backbone(config.backbone(), seed),
      classifier_(register_module("fc", torch::nn::Linear(out_channels(), config.classes()))) {
  FillNormal(classifier_->weight, 0.01, seed, "fc");
  classifier_->bias.detach().zero_();
}

torch::Tensor ResNet::Classify(const torch::Tensor& images) const {
  // Averaging in this order gives a gradient that is channels-last like the features.
  const torch::Tensor features = Forward(images).back().permute({0, 2, 3, 1}).mean({1, 2});
  return torch::linear(features, classifier_->weight, classifier_->bias).to(torch::kFloat);
}

}  // namespace trainmark::resnet
