#include "common/kernels/fp8/fp8_linear.h"

#include <optional>

#include "common/device/gradient_place.h"
#include "common/device/precision.h"
#include "common/kernels/fp8/cast.h"
#include "common/kernels/linear/linear.h"
#include "torch/csrc/autograd/custom_function.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// `values` are those of `master`, perhaps rounded to 16 bits.
struct ScaledLinear : torch::autograd::Function<ScaledLinear> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& input,
                               const torch::Tensor& master, const torch::Tensor& values,
                               const std::optional<torch::Tensor>& bias) {
    const Fp8Matrix x = CastToFp8(
        input, {.type = torch::kFloat8_e4m3fn, .wants_transposed = master.requires_grad()});
    const Fp8Matrix w = CastToFp8(values, {.type = torch::kFloat8_e4m3fn});
    context->save_for_backward({x.transposed, x.scale, values, w.largest});
    context->saved_data = {{"master", master}, {"bias_trains", bias && bias->requires_grad()}};
    // Only forward can stand the tensor cores' faster and coarser accumulation.
    return torch::_scaled_mm(x.values, w.values.t(), x.scale, w.scale,
                             bias ? std::optional(bias->to(torch::kBFloat16)) : std::nullopt,
                             /*scale_result=*/{}, torch::kBFloat16, /*use_fast_accum=*/true);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& values = saved[2];
    const Fp8Matrix dy = CastToFp8(gradients[0], {.type = torch::kFloat8_e5m2,
                                                  .wants_values = context->needs_input_grad(0),
                                                  .wants_transposed = saved[0].defined()});
    variable_list results(4);
    if (dy.values.defined()) {
      const Fp8Matrix w = CastToFp8(values, {.type = torch::kFloat8_e4m3fn,
                                             .wants_values = false,
                                             .wants_transposed = true,
                                             .largest = saved[3]});
      results[0] = torch::_scaled_mm(dy.values, w.transposed.t(), dy.scale, w.scale, /*bias=*/{},
                                     /*scale_result=*/{}, torch::kBFloat16);
    }
    if (dy.transposed.defined()) {
      results[1] = NewGradientFor(context->saved_data["master"].toTensor());
      torch::_scaled_mm_out(results[1], dy.transposed, saved[0].t(), dy.scale, saved[1],
                            /*bias=*/{},
                            /*scale_result=*/{}, torch::kFloat);
    }
    if (context->saved_data["bias_trains"].toBool()) {
      results[3] = gradients[0].sum(0, /*keepdim=*/false, torch::kFloat);
    }
    return results;
  }
};

}  // namespace

torch::Tensor Fp8Linear(const torch::Tensor& input, const Weight& weight,
                        const torch::Tensor& bias) {
  if (!torch::GradMode::is_enabled() || weight.master.size(0) % kFp8Multiple != 0 ||
      weight.master.size(1) % kFp8Multiple != 0) {
    return FastLinear(input, weight, bias);
  }
  // Autocast would round the operands again within a CPU's emulation of the product.
  const Autocast off(Precision::fp32, input.device());
  return ScaledLinear::apply(input, weight.master, weight.values(),
                             bias.defined() ? std::optional(bias) : std::nullopt);
}

}  // namespace trainmark
