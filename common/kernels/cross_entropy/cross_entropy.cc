#include "common/kernels/cross_entropy/cross_entropy.h"

#include <cstdint>
#include <vector>

#include "common/device/fast_path.h"
#include "common/device/gradient_place.h"
#include "common/kernels/cross_entropy/cpu.h"
#include "common/kernels/cross_entropy/gpu.h"
#include "common/kernels/cross_entropy/pass.h"
#include "common/kernels/launch.h"
#include "common/kernels/linear/linear.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

const FastPath kCrossEntropy({.name = "cross_entropy",
                              .on_cpu = FastPath::OnCpu::kByDefault,
                              .on_gpu = true});

// Which gradients to compute, and the gradients of the losses' sum once they have been.
struct HeadGradients {
  bool wants_hidden = false;
  bool wants_weight = false;
  torch::Tensor hidden = {};
  torch::Tensor weight = {};
};

torch::Tensor LossesInChunks(torch::Tensor hidden, torch::Tensor values,
                             const torch::Tensor& labels, HeadGradients& gradients) {
  const torch::Dtype type = AutocastType(hidden.device());
  hidden = hidden.to(type).contiguous();
  values = values.to(type).contiguous();
  const int64_t chunk = TokensInHeadChunk(ActsAsGpu(hidden.device()), gradients.wants_weight);
  Tensors losses, grad_hidden;
  for (int64_t first = 0; first < hidden.size(0); first += chunk) {
    const torch::Tensor part = hidden.slice(0, first, first + chunk);
    const torch::Tensor logits = LinearProduct(part, values);
    losses.push_back(CrossEntropyInPlace(logits, labels.slice(0, first, first + chunk),
                                         gradients.wants_hidden || gradients.wants_weight));
    if (gradients.wants_hidden) grad_hidden.push_back(logits.mm(values));
    if (gradients.wants_weight) AddWeightGradient(logits, part, gradients.weight);
  }
  if (gradients.wants_hidden) gradients.hidden = torch::cat(grad_hidden);
  return torch::cat(losses);
}

// Returns the indices of the tokens that have labels, or an undefined tensor if all tokens are to
// be computed. On a GPU, the host would have to wait for their number.
torch::Tensor TokensToCompute(const torch::Tensor& labels) {
  if (ActsAsGpu(labels.device())) return {};
  const torch::Tensor tokens = labels.ge(0).nonzero().flatten();
  if (tokens.numel() == labels.numel()) return {};
  return tokens.numel() > 0 ? tokens : labels.new_zeros(1);
}

struct ChunkedHead : torch::autograd::Function<ChunkedHead> {
  static torch::Tensor forward(AutogradContext* context, const torch::Tensor& hidden,
                               const torch::Tensor& weight, const torch::Tensor& values,
                               const torch::Tensor& labels) {
    HeadGradients gradients = {hidden.requires_grad(), weight.requires_grad()};
    const torch::Tensor losses = LossesInChunks(hidden, values, labels, gradients);
    context->save_for_backward({gradients.hidden, gradients.weight});
    context->saved_data["weight"] = weight;
    return losses.sum();
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    variable_list results(4);
    if (saved[0].defined()) results[0] = saved[0].to(torch::kFloat) * gradients[0];
    if (saved[1].defined()) {
      results[1] = ClaimGradientPlace(context->saved_data["weight"].toTensor());
      if (!results[1].defined()) results[1] = saved[1];
      torch::mul_out(results[1], saved[1], gradients[0]);
    }
    return results;
  }
};

}  // namespace

torch::Tensor HeadCrossEntropy(const torch::Tensor& hidden, const torch::Tensor& weight,
                               const torch::Tensor& values, const torch::Tensor& labels) {
  if (!torch::GradMode::is_enabled()) return HeadTokenLosses(hidden, values, labels).sum();
  const torch::Tensor tokens = TokensToCompute(labels);
  if (!tokens.defined()) return ChunkedHead::apply(hidden, weight, values, labels);
  return ChunkedHead::apply(hidden.index_select(0, tokens), weight, values,
                            labels.index_select(0, tokens));
}

torch::Tensor HeadTokenLosses(const torch::Tensor& hidden, const torch::Tensor& values,
                              const torch::Tensor& labels) {
  const torch::NoGradGuard no_grad;
  HeadGradients none;
  const torch::Tensor tokens = TokensToCompute(labels);
  if (!tokens.defined()) return LossesInChunks(hidden, values, labels, none);
  const torch::Tensor losses =
      LossesInChunks(hidden.index_select(0, tokens), values, labels.index_select(0, tokens), none);
  return losses.new_zeros(labels.sizes()).index_copy_(0, tokens, losses);
}

torch::Tensor CrossEntropyInPlace(const torch::Tensor& logits, const torch::Tensor& labels,
                                  bool to_gradient) {
  TORCH_CHECK(logits.is_contiguous() && labels.is_contiguous() && labels.size(0) == logits.size(0));
  if (!KernelsTakeRows(logits.device(), logits.scalar_type(), logits.size(1))) {
    return CrossEntropyInPlaceReference(logits, labels, to_gradient);
  }
  // As an operand, the gradient would be judged against the size of the logits that it replaces.
  kCrossEntropy.Qualify({logits}, [&](const Tensors& copies) -> Tensors {
    return {CrossEntropyInPlace(copies[0], labels, to_gradient), copies[0]};
  });
  if (!kCrossEntropy.IsOn(logits.device())) {
    return CrossEntropyInPlaceReference(logits, labels, to_gradient);
  }
  torch::Tensor losses = logits.new_empty({logits.size(0)}, torch::kFloat);
  const CrossEntropyPass pass = {
      logits.size(0),    static_cast<int>(logits.size(1)), to_gradient,
      logits.data_ptr(), DataAs<int64_t>(labels),          DataAs<float>(losses)};
  if (ActsAsGpu(logits.device())) {
    WithStorageType(logits.scalar_type(), [&]<typename T>() {
      Launch(logits.device(), pass.tokens, gpu::ScoreTokens<T>{pass},
             Traffic({logits, labels, losses}).Plus(to_gradient ? 2 * logits.nbytes() : 0));
    });
  } else {
    cpu::CrossEntropy(pass, logits.scalar_type() == torch::kBFloat16);
  }
  return losses;
}

}  // namespace trainmark
