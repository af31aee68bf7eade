#include "common/kernels/momentum.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/momentum_cpu.h"
#include "common/kernels/momentum_gpu.h"

namespace trainmark {
namespace {

const FastPath kMomentum({.name = "momentum",
                          .on_cpu = FastPath::OnCpu::kByDefault,
                          .on_gpu = true});

void Qualify(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  Tensors operands;
  for (const MomentumSlot& slot : slots)
    operands.insert(operands.end(), {slot.weight, slot.velocity});
  kMomentum.Qualify(operands, [&](const Tensors& in) {
    std::vector<MomentumSlot> copies(slots.begin(), slots.end());
    for (size_t i = 0; i < copies.size(); ++i) {
      copies[i].weight = in[2 * i];
      copies[i].velocity = in[2 * i + 1];
      copies[i].gradient = copies[i].gradient.clone();
    }
    ApplyMomentum(copies, step);
    return Tensors();
  });
}

// Tensors that take the same formula, as LibTorch's operators over lists want them.
struct Alike {
  Tensors weights;
  Tensors gradients;
  Tensors velocities;
};

// For each tensor, rate * r * (g + weight_decay * weight).
Tensors LarsDirections(const Alike& alike, double decay, bool adaptive, const MomentumStep& step) {
  const Tensors directions = at::_foreach_mul(alike.gradients, step.gradient_scale);
  Tensors rates;
  if (adaptive) {
    const torch::Tensor of_weights = torch::stack(at::_foreach_norm(alike.weights));
    const torch::Tensor of_gradients = torch::stack(at::_foreach_norm(directions));
    const torch::Tensor ratios =
        step.trust * of_weights / (of_gradients + decay * of_weights + step.epsilon);
    rates = (step.rate * torch::where((of_weights > 0) & (of_gradients > 0), ratios, 1)).unbind();
  }
  if (decay != 0) at::_foreach_add_(directions, alike.weights, decay);
  if (!adaptive) at::_foreach_mul_(directions, step.rate);
  for (size_t i = 0; i < rates.size(); ++i) directions[i].mul_(rates[i]);
  return directions;
}

}  // namespace

void ApplyMomentum(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  const torch::Device device = step.rate.device();
  const torch::NoGradGuard no_grad;
  if (kMomentum.IsQualifying()) Qualify(slots, step);
  if (!kMomentum.IsOn(device)) return ApplyMomentumReference(slots, step);
  for (const MomentumSlot& slot : slots) {
    ABSL_CHECK(slot.weight.is_non_overlapping_and_dense() &&
               slot.weight.strides() == slot.gradient.strides() &&
               slot.weight.strides() == slot.velocity.strides());
  }
  if (ActsAsGpu(device)) return ApplyMomentumOnGpu(slots, step);
  ApplyMomentumOnCpu(slots, step);
}

void ApplyMomentumReference(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  const torch::NoGradGuard no_grad;
  std::map<std::pair<double, bool>, Alike> groups;
  for (const MomentumSlot& slot : slots) {
    Alike& alike = groups[{slot.weight_decay, step.lars && slot.adaptive}];
    alike.weights.push_back(slot.weight);
    alike.gradients.push_back(slot.gradient);
    alike.velocities.push_back(slot.velocity);
  }
  const torch::Tensor skip = step.apply.logical_not().to(torch::kFloat);
  const torch::Tensor divisor = step.gradient_scale.reciprocal().to(torch::kFloat);
  // At zero, LibTorch would not keep the velocities.
  const double momentum = std::max(step.momentum, 1e-30);
  for (const auto& [kind, alike] : groups) {
    const auto [decay, adaptive] = kind;
    if (step.lars) {
      at::_fused_sgd_(alike.weights, LarsDirections(alike, decay, adaptive, step), alike.velocities,
                      /*weight_decay=*/0, momentum,
                      /*lr=*/1.0, /*dampening=*/0, /*nesterov=*/false, /*maximize=*/false,
                      /*is_first_step=*/false, {}, skip);
    } else {
      at::_fused_sgd_(alike.weights, alike.gradients, alike.velocities, decay, momentum, step.rate,
                      /*dampening=*/0,
                      /*nesterov=*/false, /*maximize=*/false, /*is_first_step=*/false, divisor,
                      skip);
    }
  }
}

}  // namespace trainmark
