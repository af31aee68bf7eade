#include "common/kernels/momentum/momentum.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "common/device/fast_path.h"
#include "common/kernels/momentum/cpu_launch.h"
#include "common/kernels/momentum/gpu_launch.h"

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

}  // namespace trainmark
