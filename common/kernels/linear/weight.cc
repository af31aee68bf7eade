#include "common/kernels/linear/weight.h"

#include "common/device/gradient_place.h"
#include "torch/autograd.h"
#include "torch/library.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Returns a weight's rounded copy in its place, and passes the copy's gradient on to the weight.
struct UseRounded : torch::autograd::Function<UseRounded> {
  static torch::Tensor forward(AutogradContext* /*context*/, const torch::Tensor& /*weight*/,
                               const torch::Tensor& rounded) {
    return rounded.detach();
  }

  static variable_list backward(AutogradContext* /*context*/, const variable_list& gradients) {
    return {gradients[0], {}};
  }
};

torch::Tensor& WideAddmmOnCpu(const torch::Tensor& addend, const torch::Tensor& a,
                              const torch::Tensor& b, torch::Dtype type, const torch::Scalar& beta,
                              const torch::Scalar& alpha, torch::Tensor& result) {
  return torch::addmm_out(result, addend, a.to(type), b.to(type), beta, alpha);
}

torch::Tensor& WideMmOnCpu(const torch::Tensor& a, const torch::Tensor& b, torch::Dtype type,
                           torch::Tensor& result) {
  return torch::mm_out(result, a.to(type), b.to(type));
}

// LibTorch has products with a wider result only for GPUs. These serve the emulated one.
TORCH_LIBRARY_IMPL(aten, CPU, library) {
  library.impl("addmm.dtype_out", WideAddmmOnCpu);
  library.impl("mm.dtype_out", WideMmOnCpu);
}

}  // namespace

const FastPath kWeightGradient({.name = "weight_gradient", .on_gpu = true});

torch::Tensor Weight::Differentiable() const {
  return rounded.defined() ? UseRounded::apply(master, rounded) : master;
}

torch::Tensor WeightGradient(const torch::Tensor& gradient, const torch::Tensor& input,
                             const torch::Tensor& master) {
  if (!kWeightGradient.IsOn(input.device())) return gradient.t().mm(input);
  torch::Tensor result = NewGradientFor(master);
  torch::mm_out(result, gradient.t(), input, torch::kFloat);
  return result;
}

}  // namespace trainmark
