#include "workloads/dlrm/model/network.h"

#include <cmath>
#include <span>

#include "common/kernels/linear_relu/linear_relu.h"
#include "common/nn/initialize.h"
#include "common/nn/module_path.h"
#include "workloads/dlrm/model/names.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

Network::Network(const ModelConfig& config, uint64_t seed, torch::Device device)
    : dot_(config.interaction() == ModelConfig::dot), seed_(seed), device_(device) {
  const Shape shape(config);
  const WeightNames names(config);
  for (int i = 0; i + 1 < std::ssize(shape.bottom); ++i) {
    bottom_.push_back(AddLayer(names.Bottom(i), shape.bottom[i], shape.bottom[i + 1]));
  }
  const int64_t joined = shape.top[0];
  for (int i = 0; i < shape.cross_layers; ++i) {
    cross_.push_back({AddXavier(WeightNames::Cross("V_kernels", i), joined, shape.cross_rank),
                      AddXavier(WeightNames::Cross("W_kernels", i), shape.cross_rank, joined),
                      AddParameter(WeightNames::Cross("bias", i), {joined})});
  }
  for (int i = 0; i + 1 < std::ssize(shape.top); ++i) {
    top_.push_back(AddLayer(names.Top(i), shape.top[i], shape.top[i + 1]));
  }
  const torch::Tensor below = torch::tril_indices(kTables + 1, kTables + 1, /*offset=*/-1);
  pairs_ = (below[0] * (kTables + 1) + below[1]).to(device);
}

torch::Tensor Network::AddParameter(const std::string& name, torch::IntArrayRef shape) {
  const size_t dot = name.rfind('.');
  return ModuleAt(*this, name.substr(0, dot))
      .register_parameter(name.substr(dot + 1), torch::zeros(shape, device_));
}

torch::Tensor Network::AddXavier(const std::string& name, int64_t in, int64_t out) {
  torch::Tensor weight = AddParameter(name, {out, in});
  FillNormal(weight, std::sqrt(2.0 / (in + out)), seed_, name);
  return weight;
}

// The original DLRM draws initial weights from normal distributions. DCNv2 follows torchrec, which
// uses the defaults of torch.nn.Linear.
Linear Network::AddLayer(const std::string& name, int64_t in, int64_t out) {
  const std::string weight = name + ".weight";
  const std::string bias = name + ".bias";
  Linear layer = {dot_ ? AddXavier(weight, in, out) : AddParameter(weight, {out, in}),
                  AddParameter(bias, {out}), LinearRelu};
  if (dot_) {
    FillNormal(layer.bias, 1 / std::sqrt(out), seed_, bias);
  } else {
    FillUniform(layer.weight, 1 / std::sqrt(in), seed_, weight);
    FillUniform(layer.bias, 1 / std::sqrt(in), seed_, bias);
  }
  return layer;
}

torch::Tensor Network::ApplyLayers(std::span<const Linear> layers, torch::Tensor x) {
  for (const Linear& layer : layers) x = layer(x);
  return x;
}

torch::Tensor Network::Bottom(const torch::Tensor& dense) const {
  return ApplyLayers(bottom_, dense);
}

torch::Tensor Network::Logits(const torch::Tensor& bottom, const torch::Tensor& embedded) const {
  const torch::Tensor x =
      ApplyLayers(std::span(top_).first(top_.size() - 1), Interact(bottom, embedded));
  return (x * top_.back().weight).sum(1) + top_.back().bias;
}

torch::Tensor Network::Interact(const torch::Tensor& bottom, const torch::Tensor& embedded) const {
  const torch::Tensor vectors = torch::cat({bottom.unsqueeze(1), embedded}, 1);
  if (!dot_) return CrossNetwork(vectors.flatten(1), cross_);
  return torch::cat({bottom, DotProducts(vectors).flatten(1).index_select(1, pairs_)}, 1);
}

}  // namespace trainmark::dlrm
