#include "workloads/maskrcnn/model/parameters.h"

#include <cmath>

#include "common/kernels/bias_relu/bias_relu.h"
#include "common/kernels/convolution/convolution.h"
#include "common/nn/initialize.h"
#include "common/nn/module_path.h"

namespace trainmark::maskrcnn {

torch::Tensor Layer::Convolve(const torch::Tensor& x, bool relu,
                              const torch::Tensor& residual) const {
  const int64_t pad = weight.size(2) / 2;
  return BiasAddRelu(Convolution(x, weight, /*stride=*/1, {pad, pad, pad, pad}), bias, residual,
                     relu);
}

torch::Tensor ApplyToWindows(const Linear& layer, const torch::Tensor& windows) {
  const torch::Tensor weight = layer.weight.reshape(
      {layer.weight.size(0), windows.size(3), windows.size(1), windows.size(2)});
  return Linear{weight.permute({0, 2, 3, 1}), layer.bias}(windows.flatten(1));
}

Layer LayerMaker::Normal(const std::string& name, torch::IntArrayRef shape, double deviation) {
  Layer layer = Add(name, shape);
  FillNormal(layer.weight, deviation, seed_, name);
  return layer;
}

Layer LayerMaker::Uniform(const std::string& name, torch::IntArrayRef shape) {
  Layer layer = Add(name, shape);
  FillUniform(layer.weight, std::sqrt(3.0 * shape[0] / layer.weight.numel()), seed_, name);
  return layer;
}

Layer LayerMaker::Add(const std::string& name, torch::IntArrayRef shape) {
  const auto format =
      shape.size() == 4 ? torch::MemoryFormat::ChannelsLast : torch::MemoryFormat::Contiguous;
  torch::nn::Module& module = ModuleAt(root_, name);
  return {module.register_parameter("weight", torch::empty(shape, torch::kFloat, format)),
          module.register_parameter("bias", torch::zeros(shape[0]))};
}

}  // namespace trainmark::maskrcnn
