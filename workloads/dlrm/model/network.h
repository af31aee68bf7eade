#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_NETWORK_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_NETWORK_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/nn/linear.h"
#include "torch/nn/module.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/interaction.h"

namespace trainmark::dlrm {

// The dense part of a DLRM: the bottom MLP, the feature interaction and the top MLP. N: samples.
// width: the width of an embedding.
class Network : public torch::nn::Module {
 public:
  Network(const ModelConfig& config, uint64_t seed, torch::Device device);

  // The bottom MLP. Maps the dense features, [N, 13], to [N, width].
  torch::Tensor Bottom(const torch::Tensor& dense) const;

  // The interaction and the top MLP. bottom: [N, width]. embedded: [N, 26, width]. Returns [N] in
  // fp32 even under autocast, because rounded logits would cause ties in the AUC.
  torch::Tensor Logits(const torch::Tensor& bottom, const torch::Tensor& embedded) const;

 private:
  static torch::Tensor ApplyLayers(std::span<const Linear> layers, torch::Tensor x);

  // Registers a zeroed parameter under a dotted `name`, and creates the submodules that it needs.
  torch::Tensor AddParameter(const std::string& name, torch::IntArrayRef shape);
  Linear AddLayer(const std::string& name, int64_t in, int64_t out);
  torch::Tensor AddXavier(const std::string& name, int64_t in, int64_t out);
  torch::Tensor Interact(const torch::Tensor& bottom, const torch::Tensor& embedded) const;

  const bool dot_;
  const uint64_t seed_;
  const torch::Device device_;
  std::vector<Linear> bottom_;
  std::vector<CrossLayer> cross_;
  std::vector<Linear> top_;
  // Indices of the lower triangle in the flattened matrix of dot products.
  torch::Tensor pairs_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_NETWORK_H_
