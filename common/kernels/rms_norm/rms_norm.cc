#include "common/kernels/rms_norm/rms_norm.h"

#include <optional>

#include "common/base/parallel.h"
#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "common/kernels/rms_norm/cpu.h"
#include "common/kernels/rms_norm/gpu.h"
#include "common/kernels/rms_norm/passes.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kRmsNorm({.name = "rms_norm",
                         .on_cpu = FastPath::OnCpu::kByDefault,
                         .on_gpu = true});

int64_t StripsOf(const torch::Tensor& x) {
  return DivideRoundingUp(x.size(0),
                          ActsAsGpu(x.device()) ? gpu::RmsNormStrip::kTokens : cpu::kRmsNormStrip);
}

// `like` is one of the matrices that have autocast's type.
template <template <typename> typename GpuKernel, typename Arguments>
void Run(const Arguments& pass, const torch::Tensor& like, const Traffic& traffic) {
  if (!ActsAsGpu(like.device())) return cpu::RmsNorm(pass, like.scalar_type() == torch::kBFloat16);
  WithStorageType(like.scalar_type(), [&]<typename T>() {
    Launch(like.device(), StripsOf(like), GpuKernel<T>{pass}, traffic);
  });
}

struct FusedRmsNorm : torch::autograd::Function<FusedRmsNorm> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& gain,
                               const std::optional<torch::Tensor>& given_branch, double epsilon) {
    const torch::Tensor branch = given_branch.value_or(torch::Tensor());
    const torch::Tensor sum = branch.defined() ? torch::empty_like(x) : x;
    const torch::Tensor normalized = torch::empty_like(x, AutocastType(x.device()));
    const torch::Tensor scales = x.new_empty({x.size(0)});
    Run<gpu::NormalizeTokens>(
        RmsNormForward{.tokens = x.size(0),
                       .width = static_cast<int>(x.size(1)),
                       .epsilon = static_cast<float>(epsilon),
                       .x = DataAs<float>(x),
                       .branch = DataAs<char>(branch),
                       .gain = DataAs<float>(gain),
                       .sum = DataAs<float>(sum),
                       .normalized = normalized.data_ptr(),
                       .scales = DataAs<float>(scales)},
        normalized, {x, branch, gain, branch.defined() ? sum : branch, normalized, scales});
    context->save_for_backward({sum, scales, gain});
    context->saved_data["has_branch"] = branch.defined();
    context->set_materialize_grads(false);
    return {sum, normalized};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const bool has_branch = context->saved_data["has_branch"].toBool();
    const torch::Tensor grad_sum =
        gradients[0].defined() ? gradients[0].contiguous() : gradients[0];
    if (!gradients[1].defined()) return {grad_sum, {}, has_branch ? grad_sum : torch::Tensor(), {}};
    const variable_list saved = context->get_saved_variables();
    const torch::Tensor& sum = saved[0];
    const torch::Tensor upstream = gradients[1].contiguous();
    const torch::Tensor grad_x = torch::empty_like(sum);
    // In fp32, the branch and x share one gradient.
    const torch::Tensor rounded = has_branch && upstream.scalar_type() != torch::kFloat
                                      ? torch::empty_like(upstream)
                                      : torch::Tensor();
    const torch::Tensor grad_gains = sum.new_empty({StripsOf(sum), sum.size(1)});
    Run<gpu::NormalizeTokensBackward>(
        RmsNormBackward{.tokens = sum.size(0),
                        .width = static_cast<int>(sum.size(1)),
                        .sum = DataAs<float>(sum),
                        .scales = DataAs<float>(saved[1]),
                        .gain = DataAs<float>(saved[2]),
                        .sum_gradient = DataAs<float>(grad_sum),
                        .normalized_gradient = upstream.const_data_ptr(),
                        .x_gradient = DataAs<float>(grad_x),
                        .branch_gradient = DataAs<char>(rounded),
                        .gain_gradients = DataAs<float>(grad_gains)},
        upstream, {sum, saved[1], saved[2], grad_sum, upstream, grad_x, rounded, grad_gains});
    return {grad_x, grad_gains.sum(0), has_branch && !rounded.defined() ? grad_x : rounded, {}};
  }
};

}  // namespace

Normalized AddAndNormalize(const torch::Tensor& x, const torch::Tensor& branch,
                           const torch::Tensor& gain, double epsilon) {
  const torch::Dtype type = AutocastType(x.device());
  if (x.scalar_type() != torch::kFloat || !KernelsTakeRows(x.device(), type, x.size(1))) {
    return AddAndNormalizeReference(x, branch, gain, epsilon);
  }
  kRmsNorm.Qualify({x, branch, gain}, [&](const Tensors& in) -> Tensors {
    const Normalized out = AddAndNormalize(in[0], in[1], in[2], epsilon);
    return {out.sum, out.tokens};
  });
  if (!kRmsNorm.IsOn(x.device())) return AddAndNormalizeReference(x, branch, gain, epsilon);
  TORCH_CHECK(gain.numel() == x.size(1) && (!branch.defined() || branch.sizes() == x.sizes()));
  const variable_list results = FusedRmsNorm::apply(
      x.contiguous(), gain.contiguous(),
      branch.defined() ? std::optional(branch.to(type).contiguous()) : std::nullopt, epsilon);
  return {results[0], results[1]};
}

}  // namespace trainmark
