#ifndef TRAINMARK_WORKLOADS_DLRM_NETWORK_H_
#define TRAINMARK_WORKLOADS_DLRM_NETWORK_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "torch/nn/module.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/kernels/interaction.h"

namespace trainmark::dlrm {

// All of a DLRM but its tables: the bottom layers, the interaction and the top layers.
class Network : public torch::nn::Module {
 public:
  Network(const ModelConfig& config, uint64_t seed, torch::Device device);

  // From the counts, [N, 13], to a vector as wide as a table's row.
  torch::Tensor Bottom(const torch::Tensor& dense) const;

  // bottom: [N, width]. embedded: [N, 26, width]. Returns [N] in fp32, whatever the precision,
  // since rounded logits would tie.
  torch::Tensor Logits(const torch::Tensor& bottom, const torch::Tensor& embedded) const;

 private:
  struct Layer {
    torch::Tensor weight;
    torch::Tensor bias;
  };

  static torch::Tensor Through(std::span<const Layer> layers, torch::Tensor x);

  // `name` has dots, and the modules on the way are made as needed. The values are zero.
  torch::Tensor AddParameter(const std::string& name, torch::IntArrayRef shape);
  Layer AddLayer(const std::string& name, int64_t in, int64_t out);
  torch::Tensor AddXavier(const std::string& name, int64_t in, int64_t out);
  torch::Tensor Interact(const torch::Tensor& bottom, const torch::Tensor& embedded) const;

  const bool dot_;
  const uint64_t seed_;
  const torch::Device device_;
  std::vector<Layer> bottom_;
  std::vector<CrossLayer> cross_;
  std::vector<Layer> top_;
  torch::Tensor pairs_;  // The places below the diagonal of the flat matrix of dot products.
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_NETWORK_H_
