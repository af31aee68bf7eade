#include "common/nn/linear.h"

#include "common/nn/module_path.h"

namespace trainmark {

torch::Tensor LibTorchLinear(const torch::Tensor& input, const Weight& weight,
                             const torch::Tensor& bias) {
  return torch::linear(input, weight.Differentiable(), bias);
}

Linear Linear::Register(torch::nn::Module& root, std::string_view path,
                        c10::IntArrayRef weight_shape, torch::Device device, LinearKernel kernel) {
  torch::nn::Module& layer = ModuleAt(root, path);
  return {layer.register_parameter("weight", torch::empty(weight_shape, device)),
          layer.register_parameter("bias", torch::zeros(weight_shape[0], device)), kernel};
}

torch::Tensor Linear::operator()(const torch::Tensor& x) const {
  if (x.dim() == 1) return (*this)(x.unsqueeze(0)).squeeze(0);
  const torch::Tensor input = x.flatten(0, -2);
  torch::Tensor rows = kernel(input, matrix(), bias);
  if (adapter) rows = adapter(input, rows);
  // Changing a view in place would cost a copy in backward.
  return x.dim() == 2 ? rows : rows.unflatten(0, x.sizes().slice(0, x.dim() - 1));
}

}  // namespace trainmark
