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

// The indices of the tensors that both functions below save.
enum Saved { kSum, kScales, kGain, kValues };

// Saves what Backward needs, and the `values` of a weight if they are defined.
Normalized Forward(AutogradContext& context, const torch::Tensor& x, const torch::Tensor& gain,
                   const torch::Tensor& branch, double epsilon, const torch::Tensor& values = {}) {
  const torch::Tensor sum = branch.defined() ? torch::empty_like(x) : x;
  const torch::Tensor normalized = torch::empty_like(x, AutocastType(x.device()));
  const torch::Tensor scales = x.new_empty({x.size(0)});
  Run<gpu::NormalizeTokens>(RmsNormForward{.tokens = x.size(0),
                                           .width = static_cast<int>(x.size(1)),
                                           .epsilon = static_cast<float>(epsilon),
                                           .x = DataAs<float>(x),
                                           .branch = DataAs<char>(branch),
                                           .gain = DataAs<float>(gain),
                                           .sum = DataAs<float>(sum),
                                           .normalized = normalized.data_ptr(),
                                           .scales = DataAs<float>(scales)},
                            normalized,
                            {x, branch, gain, branch.defined() ? sum : branch, normalized, scales});
  context.save_for_backward({sum, scales, gain, values});
  context.saved_data["has_branch"] = branch.defined();
  context.set_materialize_grads(false);
  return {sum, normalized};
}

// Returns the gradients of x, the gain and the branch, from those of the sum and of the normalised
// tokens. Either of those may be undefined. For `recomputed`, see RmsNormBackward.
variable_list Backward(AutogradContext& context, torch::Tensor grad_sum, torch::Tensor upstream,
                       const torch::Tensor& recomputed = {}) {
  const bool has_branch = context.saved_data["has_branch"].toBool();
  if (grad_sum.defined()) grad_sum = grad_sum.contiguous();
  if (!upstream.defined()) return {grad_sum, {}, has_branch ? grad_sum : torch::Tensor()};
  upstream = upstream.contiguous();
  const variable_list saved = context.get_saved_variables();
  const torch::Tensor& sum = saved[kSum];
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
                      .scales = DataAs<float>(saved[kScales]),
                      .gain = DataAs<float>(saved[kGain]),
                      .sum_gradient = DataAs<float>(grad_sum),
                      .normalized_gradient = upstream.const_data_ptr(),
                      .x_gradient = DataAs<float>(grad_x),
                      .branch_gradient = DataAs<char>(rounded),
                      .gain_gradients = DataAs<float>(grad_gains),
                      .recomputed = DataAs<char>(recomputed)},
      upstream,
      {sum, saved[kScales], saved[kGain], grad_sum, upstream, grad_x, rounded, grad_gains,
       recomputed});
  return {grad_x, grad_gains.sum(0), has_branch && !rounded.defined() ? grad_x : rounded};
}

struct FusedRmsNorm : torch::autograd::Function<FusedRmsNorm> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& gain,
                               const std::optional<torch::Tensor>& branch, double epsilon) {
    const auto [sum, tokens] =
        Forward(*context, x, gain, branch.value_or(torch::Tensor()), epsilon);
    return {sum, tokens};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list results = Backward(*context, gradients[0], gradients[1]);
    return {results[0], results[1], results[2], {}};
  }
};

// `values` are those of `master`, in autocast's type.
struct RmsNormAndProject : torch::autograd::Function<RmsNormAndProject> {
  static variable_list forward(AutogradContext* context, const torch::Tensor& x,
                               const torch::Tensor& gain,
                               const std::optional<torch::Tensor>& branch, double epsilon,
                               const torch::Tensor& master, const torch::Tensor& values) {
    const auto [sum, tokens] =
        Forward(*context, x, gain, branch.value_or(torch::Tensor()), epsilon, values);
    context->saved_data["master"] = master;
    return {sum, tokens.mm(values.t())};
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    // The kernel replaces the gradient of the normalised tokens with those tokens.
    torch::Tensor tokens;
    if (gradients[1].defined()) tokens = gradients[1].mm(context->get_saved_variables()[kValues]);
    const variable_list results = Backward(*context, gradients[0], tokens, /*recomputed=*/tokens);
    const torch::Tensor master = context->saved_data["master"].toTensor();
    const torch::Tensor grad_master = tokens.defined() && master.requires_grad()
                                          ? WeightGradient(gradients[1], tokens, master)
                                          : torch::Tensor();
    return {results[0], results[1], results[2], {}, grad_master, {}};
  }
};

bool KernelsTake(const torch::Tensor& x) {
  return x.scalar_type() == torch::kFloat &&
         KernelsTakeRows(x.device(), AutocastType(x.device()), x.size(1));
}

// Checks the shapes, and returns the branch as the kernels take it.
std::optional<torch::Tensor> PrepareBranch(const torch::Tensor& x, const torch::Tensor& branch,
                                           const torch::Tensor& gain) {
  TORCH_CHECK(gain.numel() == x.size(1) && (!branch.defined() || branch.sizes() == x.sizes()));
  if (!branch.defined()) return std::nullopt;
  return branch.to(AutocastType(x.device())).contiguous();
}

}  // namespace

Normalized AddAndNormalize(const torch::Tensor& x, const torch::Tensor& branch,
                           const torch::Tensor& gain, double epsilon) {
  if (!KernelsTake(x)) return AddAndNormalizeReference(x, branch, gain, epsilon);
  kRmsNorm.Qualify({x, branch, gain}, [&](const Tensors& in) -> Tensors {
    const Normalized out = AddAndNormalize(in[0], in[1], in[2], epsilon);
    return {out.sum, out.tokens};
  });
  if (!kRmsNorm.IsOn(x.device())) return AddAndNormalizeReference(x, branch, gain, epsilon);
  const variable_list results = FusedRmsNorm::apply(x.contiguous(), gain.contiguous(),
                                                    PrepareBranch(x, branch, gain), epsilon);
  return {results[0], results[1]};
}

std::optional<Normalized> FusedNormalizeAndProject(const torch::Tensor& x,
                                                   const torch::Tensor& branch,
                                                   const torch::Tensor& gain, double epsilon,
                                                   const Weight& weight) {
  if (!ActsAsGpu(x.device()) || !KernelsTake(x)) return std::nullopt;
  kRmsNorm.Qualify({x, branch, gain, weight.Differentiable()}, [&](const Tensors& in) -> Tensors {
    if (const auto fused = FusedNormalizeAndProject(in[0], in[1], in[2], epsilon, in[3]))
      return {fused->sum, fused->tokens};
    const Normalized out = AddAndNormalizeReference(in[0], in[1], in[2], epsilon);
    return {out.sum, torch::linear(out.tokens, in[3])};
  });
  if (!kRmsNorm.IsOn(x.device())) return std::nullopt;
  const variable_list results = RmsNormAndProject::apply(
      x.contiguous(), gain.contiguous(), PrepareBranch(x, branch, gain), epsilon, weight.master,
      weight.values().to(AutocastType(x.device())));
  return Normalized{results[0], results[1]};
}

}  // namespace trainmark
