#ifndef TRAINMARK_WORKLOADS_VIDEO_MODEL_DENSE_H_
#define TRAINMARK_WORKLOADS_VIDEO_MODEL_DENSE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernels/linear.h"
#include "common/nn/module_path.h"
#include "torch/autograd.h"
#include "torch/nn/module.h"

namespace trainmark::video {

// Gives a weight's rounded copy in its place, and hands the copy's gradient to the weight.
struct UseRounded : torch::autograd::Function<UseRounded> {
  static torch::Tensor forward(torch::autograd::AutogradContext* /*context*/,
                               const torch::Tensor& /*weight*/, const torch::Tensor& rounded) {
    return rounded.detach();
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* /*context*/,
                                                 const torch::autograd::variable_list& gradients) {
    return {gradients[0], {}};
  }
};

// A fully connected layer on the last dimension.
struct Dense {
  // Registers "<path>.weight" and "<path>.bias", which are not initialised. The weight's `shape`
  // starts with the outputs.
  static Dense At(torch::nn::Module& root, std::string_view path, c10::IntArrayRef shape,
                  torch::Device device) {
    torch::nn::Module& layer = ModuleAt(root, path);
    return {layer.register_parameter("weight", torch::empty(shape, device)),
            layer.register_parameter("bias", torch::empty(shape[0], device))};
  }

  torch::Tensor operator()(const torch::Tensor& x) const {
    std::vector<int64_t> shape = x.sizes().vec();
    shape.back() = weight.size(0);
    return Linear(x.flatten(0, -2), WeightToUse().flatten(1), bias).view(shape);
  }

  torch::Tensor WeightToUse() const {
    return rounded.defined() ? UseRounded::apply(weight, rounded) : weight;
  }

  torch::Tensor weight;
  torch::Tensor bias;
  // If defined, the weight in autocast's type. The optimizer keeps it, which spares each forward
  // pass the conversion.
  torch::Tensor rounded = {};
};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_MODEL_DENSE_H_
