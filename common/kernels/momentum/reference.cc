#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "common/device/fast_path.h"
#include "common/kernels/momentum/momentum.h"

namespace trainmark {
namespace {

// Tensors with the same weight decay and the same `adaptive` setting, as lists for LibTorch's
// foreach and fused operators.
struct TensorGroup {
  Tensors weights;
  Tensors gradients;
  Tensors velocities;
};

// For each tensor, rate * r * (g + weight_decay * weight).
Tensors LarsDirections(const TensorGroup& group, double decay, bool adaptive,
                       const MomentumStep& step) {
  const Tensors directions = at::_foreach_mul(group.gradients, step.gradient_scale);
  Tensors rates;
  if (adaptive) {
    const torch::Tensor weight_norms = torch::stack(at::_foreach_norm(group.weights));
    const torch::Tensor gradient_norms = torch::stack(at::_foreach_norm(directions));
    const torch::Tensor ratios =
        step.trust * weight_norms / (gradient_norms + decay * weight_norms + step.epsilon);
    rates =
        (step.rate * torch::where((weight_norms > 0) & (gradient_norms > 0), ratios, 1)).unbind();
  }
  if (decay != 0) at::_foreach_add_(directions, group.weights, decay);
  if (!adaptive) at::_foreach_mul_(directions, step.rate);
  for (size_t i = 0; i < rates.size(); ++i) directions[i].mul_(rates[i]);
  return directions;
}

}  // namespace

void ApplyMomentumReference(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  const torch::NoGradGuard no_grad;
  std::map<std::pair<double, bool>, TensorGroup> groups;
  for (const MomentumSlot& slot : slots) {
    TensorGroup& group = groups[{slot.weight_decay, step.lars && slot.adaptive}];
    group.weights.push_back(slot.weight);
    group.gradients.push_back(slot.gradient);
    group.velocities.push_back(slot.velocity);
  }
  const torch::Tensor skip = step.apply.logical_not().to(torch::kFloat);
  const torch::Tensor divisor = step.gradient_scale.reciprocal().to(torch::kFloat);
  // With a momentum of exactly zero, LibTorch would not update the velocities.
  const double momentum = std::max(step.momentum, 1e-30);
  for (const auto& [kind, group] : groups) {
    const auto [decay, adaptive] = kind;
    if (step.lars) {
      at::_fused_sgd_(group.weights, LarsDirections(group, decay, adaptive, step), group.velocities,
                      /*weight_decay=*/0, momentum,
                      /*lr=*/1.0, /*dampening=*/0, /*nesterov=*/false, /*maximize=*/false,
                      /*is_first_step=*/false, {}, skip);
    } else {
      at::_fused_sgd_(group.weights, group.gradients, group.velocities, decay, momentum, step.rate,
                      /*dampening=*/0,
                      /*nesterov=*/false, /*maximize=*/false, /*is_first_step=*/false, divisor,
                      skip);
    }
  }
}

}  // namespace trainmark
