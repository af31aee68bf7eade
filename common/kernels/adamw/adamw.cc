#include "common/kernels/adamw/adamw.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/device/fast_path.h"
#include "common/kernels/adamw/cpu.h"
#include "common/kernels/adamw/gpu.h"
#include "common/kernels/launch.h"

namespace trainmark {
namespace {

const FastPath kAdamW({.name = "adamw", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

// Returns an fp32 tensor on the device that has the memory layout of AdamFactors.
torch::Tensor Factors(const AdamStep& step) {
  const torch::Tensor n = step.updates.clamp_min(1).to(torch::kDouble);
  const auto constant = [&](double value) { return torch::full_like(n, value); };
  const torch::Tensor rate = step.rate.to(torch::kDouble);
  const torch::Tensor root = (1 - constant(step.beta2).pow(n)).sqrt();
  return torch::stack({step.gradient_scale.to(torch::kDouble), constant(1 - step.beta1),
                       constant(1 - step.beta2), 1 - rate * step.weight_decay,
                       rate * root / (1 - constant(step.beta1).pow(n)), step.epsilon * root})
      .to(torch::kFloat);
}

AdamSlot SlotOf(const AdamTensors& one) {
  ABSL_CHECK(one.weight.is_contiguous());
  return {one.weight.numel(),
          DataAs<float>(one.weight.grad()),
          DataAs<float>(one.weight),
          DataAs<float>(one.first_moment),
          DataAs<float>(one.second_moment),
          DataAs<uint16_t>(one.rounded)};
}

void ApplyOnGpu(std::span<const AdamTensors> tensors, const torch::Tensor& factors,
                const torch::Tensor& apply) {
  gpu::StepAdam kernel = {.factors = DataAs<AdamFactors>(factors), .apply = DataAs<bool>(apply)};
  int64_t bytes = 0;
  const auto launch = [&] {
    Launch(factors.device(), kernel.list.blocks(), kernel,
           Traffic({factors, apply}).Plus(std::exchange(bytes, 0)));
    kernel.list = {};
  };
  for (const AdamTensors& one : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add(SlotOf(one));
    kernel.to_half |= one.rounded.defined() && one.rounded.scalar_type() == torch::kHalf;
    bytes += 7 * one.weight.nbytes() + Traffic({one.rounded}).bytes();
  }
  launch();
}

// Qualifies the tensors in batches, because copies of all of them might not fit in memory. A full
// batch needs more than one launch.
void Qualify(std::span<const AdamTensors> tensors, const AdamStep& step) {
  constexpr size_t kAtOnce = 80;
  if (tensors.size() > kAtOnce) Qualify(tensors.subspan(kAtOnce), step);
  tensors = tensors.first(std::min(tensors.size(), kAtOnce));
  Tensors operands;
  for (const AdamTensors& one : tensors) {
    operands.insert(operands.end(), {one.weight, one.first_moment, one.second_moment, one.rounded});
  }
  kAdamW.Qualify(operands, [&](const Tensors& in) {
    std::vector<AdamTensors> copies;
    for (auto next = in.begin(); const AdamTensors& one : tensors) {
      copies.push_back({*next++, *next++, *next++, *next++});
      copies.back().weight.mutable_grad() = one.weight.grad().clone();
    }
    ApplyAdamW(copies, step);
    return Tensors();
  });
}

}  // namespace

void ApplyAdamW(std::span<const AdamTensors> tensors, const AdamStep& step) {
  const torch::NoGradGuard no_grad;
  if (kAdamW.IsQualifying()) Qualify(tensors, step);
  if (!kAdamW.IsOn(step.rate.device())) return ApplyAdamWReference(tensors, step);
  const torch::Tensor factors = Factors(step);
  if (ActsAsGpu(factors.device())) {
    ApplyOnGpu(tensors, factors, step.apply);
  } else if (step.apply.item<bool>()) {
    for (const AdamTensors& one : tensors) {
      cpu::StepAdam(SlotOf(one), *DataAs<AdamFactors>(factors));
      if (one.rounded.defined()) one.rounded.copy_(one.weight);
    }
  }
}

}  // namespace trainmark
