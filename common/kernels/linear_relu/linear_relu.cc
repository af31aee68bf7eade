#include "common/kernels/linear_relu/linear_relu.h"

#include "common/device/fast_path.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear/linear.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kLinearRelu({.name = "linear_relu", .on_gpu = true});

// `values` are those of `master`, in the type of the input. The bias is fp32.
struct FusedLinearRelu : torch::autograd::Function<FusedLinearRelu> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& master, const torch::Tensor& values,
                               const torch::Tensor& bias) {
    torch::Tensor y = at::_addmm_activation(bias.to(input.dtype()), input, values.t());
    context->save_for_backward({input, values, y});
    context->saved_data["master"] = master;
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& y = saved[2];
    const torch::Tensor dy = AlignForPacks(gradients[0]);
    const torch::Tensor g = torch::empty_like(y);
    const torch::Tensor sums = NewStripSums(y);
    WithStorageType(y.scalar_type(), [&]<typename T>() {
      using Values = gpu::Pack<T>;
      Launch(
          y.device(), TilingOf(y).blocks(),
          gpu::SumGradientByOutput<T>{TilingOf(y),
                                      {{DataAs<Values>(dy), DataAs<Values>(y)}, DataAs<Values>(g)},
                                      DataAs<gpu::Sums>(sums)},
          {dy, y, g});
    });
    return {context->needs_input_grad(0) ? g.mm(saved[1]) : torch::Tensor(),
            WeightGradient(g, saved[0], context->saved_data["master"].toTensor()),
            {},
            FinishBiasGradient(y, sums)};
  }
};

}  // namespace

torch::Tensor LinearRelu(const torch::Tensor& input, const Weight& weight,
                         const torch::Tensor& bias) {
  if (input.size(0) > 0 && weight.master.size(0) % gpu::kPackSize == 0 &&
      IsStorageType(input.scalar_type())) {
    kLinearRelu.Qualify({input, weight.Differentiable(), bias}, [](const Tensors& in) -> Tensors {
      return {LinearRelu(in[0], in[1], in[2])};
    });
    if (kLinearRelu.IsOn(input.device())) {
      const torch::Dtype type = AutocastType(input.device());
      return FusedLinearRelu::apply(input.to(type), weight.master, weight.values().to(type), bias);
    }
  }
  return FastLinear(input, weight, bias).relu_();
}

}  // namespace trainmark
