#include "workloads/video/kernels/context.h"

#include <cstdint>

#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "workloads/video/kernels/context_pass.h"
#include "workloads/video/kernels/cpu_context.h"
#include "workloads/video/kernels/gpu_context.h"
#include "workloads/video/kernels/norm_passes.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kContext({.name = "context", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

ContextPass PassOver(const torch::Tensor& normalized, const torch::Tensor& scale) {
  return {.windows = normalized.size(0),
          .goals = static_cast<int>(scale.size(0) / normalized.size(0)),
          .tokens = static_cast<int>(normalized.size(1)),
          .width = static_cast<int>(normalized.size(2)),
          .normalized = DataAs<float>(normalized),
          .scale = DataAs<float>(scale)};
}

// `like` is the tensor that has autocast's type.
template <template <typename> typename GpuKernel>
void Run(const ContextPass& pass, const torch::Tensor& like, const Traffic& traffic) {
  if (!ActsAsGpu(like.device()))
    return cpu::ModulateContext(pass, like.scalar_type() == torch::kBFloat16);
  WithStorageType(like.scalar_type(), [&]<typename T>() {
    LaunchThreads(like.device(), pass.windows * pass.parts() * pass.width / gpu::kPackSize,
                  GpuKernel<T>{pass}, traffic);
  });
}

struct FusedContext : torch::autograd::Function<FusedContext> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& normalized,
                               const torch::Tensor& shift, const torch::Tensor& scale) {
    ContextPass pass = PassOver(normalized, scale);
    const torch::Tensor modulated = normalized.new_empty({scale.size(0), pass.tokens, pass.width},
                                                         AutocastType(normalized.device()));
    pass.shift = DataAs<float>(shift);
    pass.modulated = modulated.data_ptr();
    Run<gpu::ModulateContext>(pass, modulated, {normalized, shift, scale, modulated});
    context->save_for_backward({normalized, scale});
    context->set_materialize_grads(false);
    return {normalized, modulated};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    if (!gradients[1].defined()) return {gradients[0], {}, {}};
    const variable_list saved = context->get_saved_variables();
    ContextPass pass = PassOver(saved[0], saved[1]);
    const torch::Tensor passed = gradients[0].defined() ? gradients[0].contiguous() : gradients[0];
    const torch::Tensor upstream = gradients[1].contiguous();
    const torch::Tensor grad_normalized = torch::empty_like(saved[0]);
    const torch::Tensor parts = saved[0].new_empty({2, saved[1].size(0), pass.parts(), pass.width});
    pass.modulated_gradient = upstream.const_data_ptr();
    pass.passed_gradient = DataAs<float>(passed);
    pass.normalized_gradient = DataAs<float>(grad_normalized);
    pass.shift_gradients = DataAs<float>(parts[0]);
    pass.scale_gradients = DataAs<float>(parts[1]);
    Run<gpu::ModulateContextBackward>(
        pass, upstream, {saved[0], saved[1], passed, upstream, grad_normalized, parts});
    const torch::Tensor totals = parts.sum(2);
    return {grad_normalized, totals[0], totals[1]};
  }
};

}  // namespace

torch::Tensor NormalizeContext(const torch::Tensor& tokens) {
  return torch::layer_norm(tokens, tokens.size(2), {}, {}, kNormEpsilon);
}

ModulatedContext ModulateContext(const torch::Tensor& normalized, const torch::Tensor& shift,
                                 const torch::Tensor& scale) {
  const torch::Device device = normalized.device();
  if (normalized.scalar_type() != torch::kFloat ||
      !KernelsTakeRows(device, AutocastType(device), normalized.size(2))) {
    return ModulateContextReference(normalized, shift, scale);
  }
  kContext.Qualify({normalized, shift, scale}, [](const Tensors& in) -> Tensors {
    const ModulatedContext out = ModulateContext(in[0], in[1], in[2]);
    return {out.normalized, out.tokens};
  });
  if (!kContext.IsOn(device)) return ModulateContextReference(normalized, shift, scale);
  TORCH_CHECK(shift.sizes() == scale.sizes() && scale.size(0) % normalized.size(0) == 0 &&
              scale.size(1) == normalized.size(2) && shift.scalar_type() == torch::kFloat &&
              scale.scalar_type() == torch::kFloat);
  const variable_list results =
      FusedContext::apply(normalized.contiguous(), shift.contiguous(), scale.contiguous());
  return {results[0], results[1]};
}

ModulatedContext ModulateContextReference(const torch::Tensor& normalized,
                                          const torch::Tensor& shift, const torch::Tensor& scale) {
  const auto by_window = [&](const torch::Tensor& vectors) {
    return vectors.reshape({normalized.size(0), -1, 1, normalized.size(2)});
  };
  const torch::Tensor tokens = normalized.unsqueeze(1) * (1 + by_window(scale)) + by_window(shift);
  return {normalized, tokens.flatten(0, 1)};
}

}  // namespace trainmark::video
