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

// The input and the weight have one type, and the bias is fp32.
struct FusedLinearRelu : torch::autograd::Function<FusedLinearRelu> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& weight, const torch::Tensor& bias) {
    torch::Tensor y = at::_addmm_activation(bias.to(input.dtype()), input, weight.t());
    context->save_for_backward({input, weight, y});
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
    return {context->needs_input_grad(0) ? g.mm(saved[1]) : torch::Tensor(), g.t().mm(saved[0]),
            FinishBiasGradient(y, sums)};
  }
};

}  // namespace

torch::Tensor LinearRelu(const torch::Tensor& input, const torch::Tensor& weight,
                         const torch::Tensor& bias) {
  if (input.size(0) > 0 && weight.size(0) % gpu::kPackSize == 0 &&
      IsStorageType(input.scalar_type())) {
    kLinearRelu.Qualify({input, weight, bias}, [](const Tensors& in) -> Tensors {
      return {LinearRelu(in[0], in[1], in[2])};
    });
    if (kLinearRelu.IsOn(input.device())) {
      const torch::Dtype type = AutocastType(input.device());
      return FusedLinearRelu::apply(input.to(type), weight.to(type), bias);
    }
  }
  return FastLinear(input, weight, bias).relu_();
}

}  // namespace trainmark
