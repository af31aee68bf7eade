#include "common/nn/linear.h"

#include "common/nn/module_path.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

// Returns a weight's rounded copy in its place, and passes the copy's gradient on to the weight.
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

}  // namespace

torch::Tensor LibTorchLinear(const torch::Tensor& input, const torch::Tensor& weight,
                             const torch::Tensor& bias) {
  return torch::linear(input, weight, bias);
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
  torch::Tensor rows = kernel(input, WeightToUse().flatten(1), bias);
  if (adapter) rows = adapter(input, rows);
  // Changing a view in place would cost a copy in backward.
  return x.dim() == 2 ? rows : rows.unflatten(0, x.sizes().slice(0, x.dim() - 1));
}

torch::Tensor Linear::WeightToUse() const {
  return rounded.defined() ? UseRounded::apply(weight, rounded) : weight;
}

}  // namespace trainmark
