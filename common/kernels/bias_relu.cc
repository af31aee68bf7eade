#include "common/kernels/bias_relu.h"

#include <optional>
#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/kernels/choice.h"
#include "common/kernels/cpu/bias_relu.h"
#include "common/kernels/gpu/bias_relu.h"
#include "common/kernels/gpu/channels.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr auto kChannelsLast = torch::MemoryFormat::ChannelsLast;

void ApplyOnGpu(const torch::Tensor& x, const torch::Tensor& bias, const torch::Tensor& residual,
                bool relu) {
  const gpu::Tiling tiling = gpu::Tiling::For(x.numel() / x.size(1), x.size(1)).Finer();
  WithStorageType(x.scalar_type(), [&]<typename T>() {
    Launch(x.device(), tiling.blocks(),
           gpu::BiasAddRelu<T>{tiling, DataAs<gpu::Pack<T>>(x), DataAs<float>(bias),
                               DataAs<gpu::Pack<T>>(residual), relu});
  });
}

void ApplyOnCpu(const torch::Tensor& x, const torch::Tensor& bias, const torch::Tensor& residual,
                bool relu) {
  const cpu::BiasAddReluPass pass = {.channels = x.size(1),
                                     .bfloat16 = x.scalar_type() == torch::kBFloat16,
                                     .x = x.data_ptr(),
                                     .bias = DataAs<float>(bias),
                                     .residual = DataAs<char>(residual),
                                     .relu = relu};
  ParallelForChunks(x.numel() / x.size(1), DivideRoundingUp(1 << 16, x.size(1)),
                    [&](int64_t begin, int64_t end) { cpu::BiasAddRelu(pass, begin, end); });
}

struct FusedBias : torch::autograd::Function<FusedBias> {
  static torch::Tensor forward(AutogradContext* context, torch::Tensor x, const torch::Tensor& bias,
                               const std::optional<torch::Tensor>& residual, bool relu) {
    const auto apply = ActsAsGpu(x.device()) ? ApplyOnGpu : ApplyOnCpu;
    apply(x, bias, residual.value_or(torch::Tensor()), relu);
    context->mark_dirty({x});
    context->save_for_backward({relu ? x : torch::Tensor()});
    context->saved_data["residual"] = residual.has_value();
    return x;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const torch::Tensor y = context->get_saved_variables()[0];
    const torch::Tensor g = y.defined() ? torch::threshold_backward(gradients[0], y, 0)
                                        : gradients[0].contiguous(kChannelsLast);
    variable_list result = {g, {}, {}, {}};
    if (context->needs_input_grad(1)) result[1] = g.sum({0, 2, 3}).to(torch::kFloat);
    if (context->saved_data["residual"].toBool()) result[2] = g;
    return result;
  }
};

bool FastVersionTakes(const torch::Tensor& x) {
  if (x.numel() == 0 || !x.is_contiguous(kChannelsLast) || !IsStorageType(x.scalar_type())) {
    return false;
  }
  if (ActsAsGpu(x.device())) return x.size(1) % gpu::kPackSize == 0;
  return x.scalar_type() != torch::kHalf && x.size(1) % cpu::kBiasChannelUnit == 0;
}

}  // namespace

torch::Tensor BiasAddRelu(torch::Tensor x, const torch::Tensor& bias, const torch::Tensor& residual,
                          bool relu) {
  if (!UseFast(Kernel::kBiasRelu, x.device()) || !FastVersionTakes(x)) {
    return BiasAddReluReference(std::move(x), bias, residual, relu);
  }
  ABSL_CHECK(bias.is_contiguous() && bias.numel() == x.size(1));
  std::optional<torch::Tensor> addend;
  if (residual.defined()) {
    ABSL_CHECK(residual.sizes() == x.sizes() && residual.dtype() == x.dtype());
    addend = residual.contiguous(kChannelsLast);
  }
  return FusedBias::apply(std::move(x), bias, addend, relu);
}

torch::Tensor BiasAddReluReference(torch::Tensor x, const torch::Tensor& bias,
                                   const torch::Tensor& residual, bool relu) {
  x.add_(bias.view({-1, 1, 1}));
  if (residual.defined()) x.add_(residual);
  if (relu) x.relu_();
  return x;
}

}  // namespace trainmark
