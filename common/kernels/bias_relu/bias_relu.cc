#include "common/kernels/bias_relu/bias_relu.h"

#include <optional>
#include <utility>

#include "absl/log/absl_check.h"
#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/bias_relu/cpu.h"
#include "common/kernels/bias_relu/gpu.h"
#include "common/kernels/channels_last.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/gpu_activations.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kBiasRelu({.name = "bias_relu",
                          .on_cpu = FastPath::OnCpu::kByDefault,
                          .on_gpu = true});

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

struct CpuFusedBias : torch::autograd::Function<CpuFusedBias> {
  static torch::Tensor forward(AutogradContext* context, torch::Tensor x, const torch::Tensor& bias,
                               const std::optional<torch::Tensor>& residual, bool relu) {
    ApplyOnCpu(x, bias, residual.value_or(torch::Tensor()), relu);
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

struct GpuFusedBias : torch::autograd::Function<GpuFusedBias> {
  static variable_list forward(AutogradContext* context, torch::Tensor x, const torch::Tensor& bias,
                               const std::optional<torch::Tensor>& residual, bool relu,
                               bool differentiable) {
    const gpu::Tiling tiling = TilingOf(x).Finer();
    const torch::Tensor addend = residual.value_or(torch::Tensor());
    const torch::Tensor relu_mask = relu && differentiable ? NewBitMask(x) : torch::Tensor();
    WithStorageType(x.scalar_type(), [&]<typename T>() {
      Launch(x.device(), tiling.blocks(),
             gpu::BiasAddRelu<T>{tiling, DataAs<gpu::Pack<T>>(x), DataAs<float>(bias),
                                 DataAs<gpu::Pack<T>>(addend), relu, DataAs<uint8_t>(relu_mask)},
             {x, x, bias, addend, relu_mask});
    });
    context->mark_dirty({x});
    context->save_for_backward({relu_mask});
    context->saved_data["residual"] = residual.has_value();
    context->set_materialize_grads(false);
    return {x, x.detach()};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const torch::Tensor relu_mask = context->get_saved_variables()[0];
    const BranchGradients incoming(gradients);
    const torch::Tensor& dy = incoming.dy;
    const torch::Tensor stored =
        relu_mask.defined() || incoming.other.defined() ? torch::empty_like(dy) : torch::Tensor();
    variable_list result(5);
    result[0] = stored.defined() ? stored : dy;
    if (context->saved_data["residual"].toBool()) result[2] = result[0];
    if (!stored.defined() && !context->needs_input_grad(1)) return result;

    const torch::Tensor sums = NewStripSums(dy);
    WithStorageType(dy.scalar_type(), [&]<typename T>() {
      Launch(dy.device(), TilingOf(dy).blocks(),
             gpu::SumGradient<T>{TilingOf(dy),
                                 {incoming.Source<T>(relu_mask), DataAs<gpu::Pack<T>>(stored)},
                                 DataAs<gpu::Sums>(sums)},
             {dy, incoming.other, relu_mask, stored});
    });
    if (context->needs_input_grad(1)) result[1] = FinishBiasGradient(dy, sums);
    return result;
  }
};

bool FastVersionSupports(const torch::Tensor& x) {
  if (x.numel() == 0 || !x.is_contiguous(kChannelsLast) || !IsStorageType(x.scalar_type())) {
    return false;
  }
  if (ActsAsGpu(x.device())) return x.size(1) % gpu::kPackSize == 0;
  return x.scalar_type() != torch::kHalf && x.size(1) % cpu::kBiasChannelUnit == 0;
}

}  // namespace

torch::Tensor BiasAddRelu(torch::Tensor x, const torch::Tensor& bias, const torch::Tensor& residual,
                          bool relu) {
  return BiasAddReluForked(std::move(x), bias, residual, relu).main;
}

ForkedTensor BiasAddReluForked(torch::Tensor x, const torch::Tensor& bias,
                               const torch::Tensor& residual, bool relu) {
  const bool taken = FastVersionSupports(x);
  if (taken) {
    kBiasRelu.Qualify({x, bias, residual}, [&](const Tensors& in) -> Tensors {
      const ForkedTensor y = BiasAddReluForked(in[0], in[1], in[2], relu);
      return {y.main, y.shortcut};
    });
  }
  if (!taken || !kBiasRelu.IsOn(x.device())) {
    const torch::Tensor y = BiasAddReluReference(std::move(x), bias, residual, relu);
    return {y, y};
  }

  ABSL_CHECK(bias.is_contiguous() && bias.numel() == x.size(1));
  std::optional<torch::Tensor> addend;
  if (residual.defined()) {
    ABSL_CHECK(residual.sizes() == x.sizes() && residual.dtype() == x.dtype());
    addend = residual.contiguous(kChannelsLast);
  }
  if (!ActsAsGpu(x.device())) {
    const torch::Tensor y = CpuFusedBias::apply(std::move(x), bias, addend, relu);
    return {y, y};
  }
  const bool differentiable =
      torch::GradMode::is_enabled() &&
      (x.requires_grad() || bias.requires_grad() || residual.requires_grad());
  // Autograd does not let a function with two results overwrite a view.
  const variable_list y =
      GpuFusedBias::apply(x.is_view() ? x.clone() : x, bias, addend, relu, differentiable);
  return {y[0], y[1]};
}

}  // namespace trainmark
