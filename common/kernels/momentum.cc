#include "common/kernels/momentum.h"

#include "absl/log/absl_check.h"
#include "common/kernels/choice.h"
#include "common/kernels/momentum_cpu.h"
#include "common/kernels/momentum_gpu.h"

namespace trainmark {

void ApplyMomentum(std::span<const MomentumSlot> slots, const MomentumStep& step) {
  const torch::Device device = step.rate.device();
  if (!UseFast(Kernel::kMomentum, device)) return ApplyMomentumReference(slots, step);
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
  for (const MomentumSlot& slot : slots) {
    const torch::Tensor gradient = slot.gradient * step.gradient_scale;
    torch::Tensor direction = gradient.add(slot.weight, slot.weight_decay);
    if (step.lars) direction *= step.rate;
    if (step.lars && slot.adaptive) {
      const torch::Tensor weight_norm = slot.weight.norm();
      const torch::Tensor gradient_norm = gradient.norm();
      const torch::Tensor ratio = step.trust * weight_norm /
                                  (gradient_norm + slot.weight_decay * weight_norm + step.epsilon);
      direction *= torch::where((weight_norm > 0) & (gradient_norm > 0), ratio, 1);
    }
    const torch::Tensor velocity = direction.add_(slot.velocity, step.momentum);
    slot.velocity.copy_(torch::where(step.apply, velocity, slot.velocity));
    slot.weight.sub_(torch::where(step.apply, step.lars ? velocity : velocity * step.rate, 0));
  }
}

}  // namespace trainmark
