#include "common/kernels/linear/linear.h"

#include <optional>

#include "ATen/autocast_mode.h"
#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/device/gradient_place.h"
#include "common/kernels/cpu/processors.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear/cpu.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kLinear({.name = "linear",
                        .on_cpu = cpu::MatmulIsFaster() ? FastPath::OnCpu::kByDefault
                                                        : FastPath::OnCpu::kOnRequest});

// Fewer samples would not amortise the cost of packing the weights.
constexpr int64_t kMinSamples = 128;

cpu::LinearShape ShapeOf(const torch::Tensor& input, const torch::Tensor& weight) {
  return {input.size(0), weight.size(1), weight.size(0), input.scalar_type() == torch::kBFloat16};
}

// Whether our products should run a layer that takes `input` in `type`, and has `out` outputs.
bool UsesOwnProducts(const torch::Tensor& input, int64_t out, torch::Dtype type) {
  const bool in_pairs = type == torch::kBFloat16 && out % 2 == 0 && input.size(-1) % 2 == 0;
  const bool mkl_wins = type == torch::kFloat && __builtin_cpu_is("intel");
  return kLinear.IsOn(input.device(), /*faster_on_cpu=*/!mkl_wins) &&
         (type == torch::kFloat || in_pairs) && input.size(0) >= kMinSamples;
}

// `cast_weight` is the weight converted to the type of the input.
struct CpuLinear : torch::autograd::Function<CpuLinear> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& weight, const torch::Tensor& cast_weight,
                               const std::optional<torch::Tensor>& bias) {
    const bool trains = weight.requires_grad() || (bias && bias->requires_grad());
    context->save_for_backward({trains ? input : torch::Tensor(), cast_weight});
    context->saved_data = {{"master", weight}, {"biased", bias.has_value()}};
    torch::Tensor output = input.new_empty({input.size(0), weight.size(0)});
    cpu::Linear(ShapeOf(input, weight), input.const_data_ptr(), cast_weight.const_data_ptr(),
                bias ? bias->const_data_ptr<float>() : nullptr, output.data_ptr());
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& input = saved[0];
    const torch::Tensor& weight = saved[1];
    const torch::Tensor gradient = gradients[0].contiguous();
    const cpu::LinearShape shape = ShapeOf(gradient, weight);
    variable_list result(4);
    if (context->needs_input_grad(0)) {
      result[0] = gradient.new_empty({shape.samples, shape.in});
      cpu::LinearInputGradient(shape, gradient.const_data_ptr(), weight.const_data_ptr(),
                               result[0].data_ptr());
    }
    if (!input.defined()) return result;
    result[1] = NewGradientFor(context->saved_data["master"].toTensor());
    if (context->saved_data["biased"].toBool()) result[3] = result[1].new_empty(shape.out);
    cpu::LinearWeightGradient(shape, gradient.const_data_ptr(), input.const_data_ptr(),
                              result[1].data_ptr<float>(),
                              result[3].defined() ? result[3].data_ptr<float>() : nullptr);
    return result;
  }
};

// `values` are those of `master`, in the type of the input.
struct GpuLinear : torch::autograd::Function<GpuLinear> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& master, const torch::Tensor& values,
                               const std::optional<torch::Tensor>& bias) {
    context->save_for_backward({input, values});
    context->saved_data = {{"master", master}, {"bias_trains", bias && bias->requires_grad()}};
    return torch::linear(input, values, bias ? bias->to(input.dtype()) : bias);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor gradient = AlignForPacks(gradients[0]);
    variable_list result(4);
    if (context->saved_data["bias_trains"].toBool()) result[3] = SumOverRows(gradient);
    result[1] = WeightGradient(gradient, saved[0], context->saved_data["master"].toTensor());
    if (context->needs_input_grad(0)) result[0] = gradient.mm(saved[1]);
    return result;
  }
};

torch::Tensor LinearOnGpu(const torch::Tensor& input, const Weight& weight,
                          const torch::Tensor& bias) {
  if (torch::GradMode::is_enabled() && weight.master.requires_grad() && input.numel() > 0 &&
      IsStorageType(input.scalar_type())) {
    kWeightGradient.Qualify({input, weight.Differentiable(), bias}, [](const Tensors& in) {
      return Tensors{FastLinear(in[0], in[1], in[2])};
    });
    if (kWeightGradient.IsOn(input.device())) {
      const torch::Dtype type = AutocastType(input.device());
      return GpuLinear::apply(input.to(type), weight.master, weight.values().to(type),
                              bias.defined() ? std::optional(bias) : std::nullopt);
    }
  }
  return torch::linear(input, weight.Differentiable(), bias);
}

}  // namespace

torch::Tensor FastLinear(const torch::Tensor& input, const Weight& weight,
                         const torch::Tensor& bias) {
  if (ActsAsGpu(input.device())) return LinearOnGpu(input, weight, bias);
  const torch::Tensor& values = weight.rounded.defined() ? weight.rounded : weight.master;
  const torch::Dtype type = at::autocast::is_autocast_enabled(torch::kCPU)
                                ? at::autocast::get_autocast_dtype(torch::kCPU)
                                : input.scalar_type();
  if (!UsesOwnProducts(input, values.size(0), type) ||
      (values.scalar_type() != torch::kFloat && values.scalar_type() != type)) {
    return torch::linear(input, weight.Differentiable(), bias);
  }
  ABSL_CHECK(input.dim() == 2 && input.size(1) == values.size(1));
  const torch::Tensor cast_weight = at::autocast::cached_cast(type, values, torch::kCPU).detach();
  return CpuLinear::apply(input.to(type).contiguous(), weight.master, cast_weight.contiguous(),
                          bias.defined() ? std::optional(bias) : std::nullopt);
}

torch::Tensor LinearProduct(const torch::Tensor& input, const torch::Tensor& weight) {
  if (!UsesOwnProducts(input, weight.size(0), input.scalar_type())) return input.mm(weight.t());
  torch::Tensor output = input.new_empty({input.size(0), weight.size(0)});
  cpu::Linear(ShapeOf(input, weight), input.const_data_ptr(), weight.const_data_ptr(),
              /*bias=*/nullptr, output.data_ptr());
  return output;
}

void AddInputGradient(const torch::Tensor& gradient, const torch::Tensor& weight,
                      torch::Tensor& sum) {
  if (!UsesOwnProducts(gradient, weight.size(1), gradient.scalar_type())) {
    sum = sum.defined() ? sum.addmm_(gradient, weight) : gradient.mm(weight);
    return;
  }
  const torch::Tensor product = gradient.new_empty({gradient.size(0), weight.size(1)});
  cpu::LinearInputGradient(ShapeOf(gradient, weight), gradient.const_data_ptr(),
                           weight.const_data_ptr(), product.data_ptr());
  sum = sum.defined() ? sum.add_(product) : product;
}

void AddWeightGradient(const torch::Tensor& gradient, const torch::Tensor& input,
                       torch::Tensor& sum) {
  kWeightGradient.Qualify({gradient, input, sum}, [](const Tensors& in) -> Tensors {
    torch::Tensor total = in[2];
    AddWeightGradient(in[0], in[1], total);
    return {total};
  });
  const bool accumulate = sum.defined();
  if (UsesOwnProducts(input, gradient.size(1), input.scalar_type())) {
    if (!accumulate) sum = input.new_empty({gradient.size(1), input.size(1)}, torch::kFloat);
    cpu::LinearWeightGradient(ShapeOf(input, sum), gradient.const_data_ptr(),
                              input.const_data_ptr(), sum.data_ptr<float>(),
                              /*bias_gradient=*/nullptr, accumulate);
  } else if (kWeightGradient.IsOn(input.device())) {
    if (!accumulate) sum = input.new_empty({gradient.size(1), input.size(1)}, torch::kFloat);
    torch::addmm_out(sum, sum, gradient.t(), input, torch::kFloat, /*beta=*/accumulate ? 1 : 0);
  } else if (!accumulate) {
    sum = gradient.t().mm(input).to(torch::kFloat);
  } else if (input.scalar_type() == torch::kFloat) {
    sum.addmm_(gradient.t(), input);
  } else {
    sum.add_(gradient.t().mm(input));
  }
}

}  // namespace trainmark
