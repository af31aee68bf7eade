#include "workloads/video/kernels/adaptive_norm.h"

#include <optional>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "torch/autograd.h"
#include "workloads/video/kernels/cpu_adaptive_norm.h"
#include "workloads/video/kernels/gpu_adaptive_norm.h"

namespace trainmark::video {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kAdaptiveNorm({.name = "adaptive_norm",
                              .on_cpu = FastPath::OnCpu::kByDefault,
                              .on_gpu = true});

TokenShape ShapeOf(const torch::Tensor& x) { return TokenShape(x.size(0), x.size(1), x.size(2)); }

torch::Tensor ContiguousIfDefined(const torch::Tensor& x) {
  return x.defined() ? x.contiguous() : x;
}

void Run(const NormForward& pass, const torch::Tensor& like, const Traffic& traffic) {
  if (!ActsAsGpu(like.device())) {
    return cpu::ModulateTokens(pass, like.scalar_type() == torch::kBFloat16);
  }
  WithStorageType(like.scalar_type(), [&]<typename T>() {
    LaunchThreads(like.device(), pass.shape.samples * pass.shape.tokens * gpu::TokenSums::kLanes,
                  gpu::ModulateTokens<T>{pass}, traffic);
  });
}

// Returns the gradients of shift, scale and gate, as [NormBackward::kTotals, B, D].
torch::Tensor Run(NormBackward pass, const torch::Tensor& like, const Traffic& traffic) {
  const bool gpu = ActsAsGpu(like.device());
  const gpu::TokenTiling tiling(pass.shape);
  pass.parts =
      gpu ? tiling.strips * tiling.groups : DivideRoundingUp(pass.shape.tokens, cpu::kTokensInPart);
  const torch::Tensor totals = like.new_empty(
      {NormBackward::kTotals, pass.shape.samples, pass.parts, pass.shape.width}, torch::kFloat);
  pass.totals = DataAs<float>(totals);
  if (gpu) {
    WithStorageType(like.scalar_type(), [&]<typename T>() {
      Launch(like.device(), pass.shape.samples * tiling.strips,
             gpu::ModulateTokensBackward<T>{pass, tiling}, traffic.Plus(totals.nbytes()));
    });
  } else {
    cpu::ModulateTokensBackward(pass, like.scalar_type() == torch::kBFloat16);
  }
  return totals.sum(2);
}

struct FusedNorm : torch::autograd::Function<FusedNorm> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& shift, const torch::Tensor& scale,
                               const std::optional<torch::Tensor>& branch,
                               const std::optional<torch::Tensor>& gate, torch::Dtype type) {
    const torch::Tensor sum = branch ? torch::empty_like(x) : x;
    const torch::Tensor modulated = torch::empty_like(x, type);
    const torch::Tensor moments = x.new_empty({x.size(0), x.size(1), 2});
    Run({.shape = ShapeOf(x),
         .x = DataAs<float>(x),
         .branch = branch ? branch->const_data_ptr() : nullptr,
         .gate = branch ? DataAs<float>(*gate) : nullptr,
         .shift = DataAs<float>(shift),
         .scale = DataAs<float>(scale),
         .sum = branch ? DataAs<float>(sum) : nullptr,
         .modulated = modulated.data_ptr(),
         .moments = DataAs<TokenMoments>(moments)},
        modulated,
        branch ? Traffic({x, *branch, *gate, shift, scale, sum, modulated, moments})
               : Traffic({x, shift, scale, modulated, moments}));
    context->save_for_backward(
        {sum, moments, scale, branch.value_or(torch::Tensor()), gate.value_or(torch::Tensor())});
    context->set_materialize_grads(false);
    return {sum, modulated};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& sum = saved[0];
    const torch::Tensor& branch = saved[3];
    const torch::Tensor grad_sum = ContiguousIfDefined(gradients[0]);
    const torch::Tensor grad_modulated = gradients[1].contiguous();
    const torch::Tensor grad_x = torch::empty_like(sum);
    const torch::Tensor grad_branch = branch.defined() ? torch::empty_like(branch) : branch;
    const torch::Tensor totals =
        Run({.shape = ShapeOf(sum),
             .sum = DataAs<float>(sum),
             .moments = DataAs<TokenMoments>(saved[1]),
             .branch = DataAs<char>(branch),
             .gate = DataAs<float>(saved[4]),
             .scale = DataAs<float>(saved[2]),
             .sum_gradient = DataAs<float>(grad_sum),
             .modulated_gradient = grad_modulated.const_data_ptr(),
             .x_gradient = DataAs<float>(grad_x),
             .branch_gradient = DataAs<char>(grad_branch)},
            grad_modulated, {sum, saved[1], branch, grad_sum, grad_modulated, grad_x, grad_branch});
    return {grad_x,
            totals[NormBackward::kShift],
            totals[NormBackward::kScale],
            grad_branch,
            branch.defined() ? totals[NormBackward::kGate] : branch,
            {}};
  }
};

}  // namespace

Modulated AddAndModulate(const Residual& residual, const torch::Tensor& shift,
                         const torch::Tensor& scale) {
  const torch::Tensor& x = residual.x;
  const torch::Dtype type = AutocastType(x.device());
  const bool supported = ActsAsGpu(x.device())
                             ? x.size(2) % gpu::kPackSize == 0
                             : x.size(2) % cpu::kTokenWidthUnit == 0 && type != torch::kHalf;
  if (!supported || x.scalar_type() != torch::kFloat)
    return AddAndModulateReference(residual, shift, scale);
  kAdaptiveNorm.Qualify({x, residual.branch, residual.gate, shift, scale},
                        [](const Tensors& in) -> Tensors {
                          const Modulated out = AddAndModulate({in[0], in[1], in[2]}, in[3], in[4]);
                          return {out.sum, out.tokens};
                        });
  if (!kAdaptiveNorm.IsOn(x.device())) return AddAndModulateReference(residual, shift, scale);
  const auto vectors = [&](const torch::Tensor& one) {
    ABSL_CHECK(one.scalar_type() == torch::kFloat && one.numel() == x.size(0) * x.size(2));
    return one.contiguous();
  };
  std::optional<torch::Tensor> branch, gate;
  if (residual.branch.defined()) {
    ABSL_CHECK(residual.branch.sizes() == x.sizes());
    branch = residual.branch.to(type).contiguous();
    gate = vectors(residual.gate);
  }
  const variable_list results =
      FusedNorm::apply(x.contiguous(), vectors(shift), vectors(scale), branch, gate, type);
  return {results[0], results[1]};
}

Modulated AddAndModulateReference(const Residual& residual, const torch::Tensor& shift,
                                  const torch::Tensor& scale) {
  const torch::Tensor sum = residual.branch.defined()
                                ? residual.x + residual.gate.unsqueeze(1) * residual.branch
                                : residual.x;
  const torch::Tensor normalized = torch::layer_norm(sum, sum.size(2), {}, {}, kNormEpsilon);
  return {sum, normalized * (1 + scale.unsqueeze(1)) + shift.unsqueeze(1)};
}

}  // namespace trainmark::video
