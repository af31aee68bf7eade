// The parameters of the layers outside the backbone. Each layer has a weight and a bias.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_

#include <cstdint>
#include <string>

#include "common/nn/linear.h"
#include "torch/nn/module.h"
#include "torch/types.h"

namespace trainmark::maskrcnn {

struct Layer {
  // Applies a square convolution that keeps the size, and adds `residual` if it is defined.
  torch::Tensor Convolve(const torch::Tensor& x, bool relu,
                         const torch::Tensor& residual = {}) const;
  // Returns a fully connected layer that shares these parameters.
  Linear AsLinear() const { return {weight, bias}; }

  torch::Tensor weight;
  torch::Tensor bias;
};

// Applies `layer`, whose inputs are in the order (channel, row, column), to channels-last windows
// [R, side, side, C]. It permutes the weight rather than the windows, since the weight is smaller.
torch::Tensor ApplyToWindows(const Linear& layer, const torch::Tensor& windows);

// Registers layers in `root` under torchvision's dotted names, and initialises their weights.
// Biases start at zero.
class LayerMaker {
 public:
  LayerMaker(torch::nn::Module& root, uint64_t seed) : root_(root), seed_(seed) {}

  Layer Normal(const std::string& name, torch::IntArrayRef shape, double deviation);
  // The weights have a variance of 1 / fan-in.
  Layer Uniform(const std::string& name, torch::IntArrayRef shape);

 private:
  Layer Add(const std::string& name, torch::IntArrayRef shape);

  torch::nn::Module& root_;
  uint64_t seed_;
};

}  // namespace trainmark::maskrcnn

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_MODEL_PARAMETERS_H_
