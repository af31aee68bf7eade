// The layers beyond the backbone, all of which have a weight and a bias.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_

#include <cstdint>
#include <string>

#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Layer {
  // A square convolution that keeps the size, with `residual` added if it is defined.
  torch::Tensor Convolve(const torch::Tensor& x, bool relu,
                         const torch::Tensor& residual = {}) const;
  // As a fully connected layer, on [R, in] or on channels-last windows [R, side, side, C].
  torch::Tensor Connect(const torch::Tensor& x) const;

  torch::Tensor weight;
  torch::Tensor bias;
};

// Makes layers under the dotted names that torchvision gives them. Biases start at zero.
class LayerMaker {
 public:
  LayerMaker(torch::nn::Module& root, uint64_t seed) : root_(root), seed_(seed) {}

  Layer Normal(const std::string& name, torch::IntArrayRef shape, double deviation);
  // With a variance of one over the fan-in.
  Layer Uniform(const std::string& name, torch::IntArrayRef shape);

 private:
  Layer Add(const std::string& name, torch::IntArrayRef shape);

  torch::nn::Module& root_;
  uint64_t seed_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_
