#include "workloads/video/kernels/adamw.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/device/fast_path.h"
#include "common/kernels/launch.h"
#include "workloads/video/kernels/cpu_adamw.h"
#include "workloads/video/kernels/gpu_adamw.h"

namespace trainmark::video {
namespace {

const FastPath kAdamW({.name = "adamw", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});

// The members of AdamFactors, in their order and on the device.
torch::Tensor Factors(const OptimizerConfig& config, const StepState& step,
                      const torch::Tensor& updates) {
  const torch::Tensor n = updates.clamp_min(1).to(torch::kDouble);
  const auto constant = [&](double value) { return torch::full_like(n, value); };
  const torch::Tensor rate = step.learning_rate.to(torch::kDouble);
  const torch::Tensor root = (1 - constant(config.beta2()).pow(n)).sqrt();
  return torch::stack({step.gradient_scale.to(torch::kDouble), constant(1 - config.beta1()),
                       constant(1 - config.beta2()), 1 - rate * config.weight_decay(),
                       rate * root / (1 - constant(config.beta1()).pow(n)), config.epsilon() * root,
                       1 - (n / (9 + n)).clamp_max(config.average_decay())})
      .to(torch::kFloat);
}

AdamSlot SlotOf(const AdamTensors& one) {
  ABSL_CHECK(one.weight.is_contiguous());
  return {one.weight.numel(),           DataAs<float>(one.weight.grad()),
          DataAs<float>(one.weight),    DataAs<float>(one.first),
          DataAs<float>(one.second),    DataAs<float>(one.average),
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
    bytes += 9 * one.weight.nbytes() + Traffic({one.rounded}).bytes();
  }
  launch();
}

void ApplyReference(std::span<const AdamTensors> tensors, const OptimizerConfig& config,
                    const StepState& step, const torch::Tensor& updates,
                    const torch::Tensor& average_gain) {
  Tensors weights, gradients, firsts, seconds, copied, copies;
  for (const AdamTensors& one : tensors) {
    weights.push_back(one.weight);
    gradients.push_back(one.weight.grad());
    firsts.push_back(one.first);
    seconds.push_back(one.second);
    if (!one.rounded.defined()) continue;
    copied.push_back(one.weight);
    copies.push_back(one.rounded);
  }
  at::_fused_adamw_(weights, gradients, firsts, seconds, /*max_exp_avg_sqs=*/{},
                    Tensors(weights.size(), updates.to(torch::kFloat)), step.learning_rate,
                    config.beta1(), config.beta2(), config.weight_decay(), config.epsilon(),
                    /*amsgrad=*/false, /*maximize=*/false, step.gradient_scale.reciprocal(),
                    step.apply.logical_not().to(torch::kFloat));
  // The operator over lists would want the gain on the host.
  const torch::Tensor gain = average_gain * step.apply;
  for (const AdamTensors& one : tensors) one.average.lerp_(one.weight, gain);
  if (!copies.empty()) at::_foreach_copy_(copies, copied);
}

// A part at a time, since copies of all might not fit. Each part fills more than one launch.
void Qualify(std::span<const AdamTensors> tensors, const OptimizerConfig& config,
             const StepState& step, const torch::Tensor& updates) {
  constexpr size_t kAtOnce = 80;
  if (tensors.size() > kAtOnce) Qualify(tensors.subspan(kAtOnce), config, step, updates);
  tensors = tensors.first(std::min(tensors.size(), kAtOnce));
  Tensors operands;
  for (const AdamTensors& one : tensors) {
    operands.insert(operands.end(), {one.weight, one.first, one.second, one.average, one.rounded});
  }
  kAdamW.Qualify(operands, [&](const Tensors& in) {
    std::vector<AdamTensors> copies;
    for (auto next = in.begin(); const AdamTensors& one : tensors) {
      copies.push_back({*next++, *next++, *next++, *next++, *next++});
      copies.back().weight.mutable_grad() = one.weight.grad().clone();
    }
    ApplyAdamW(copies, config, step, updates.clone());
    return Tensors();
  });
}

}  // namespace

void ApplyAdamW(std::span<const AdamTensors> tensors, const OptimizerConfig& config,
                const StepState& step, const torch::Tensor& updates) {
  const torch::NoGradGuard no_grad;
  if (kAdamW.IsQualifying()) Qualify(tensors, config, step, updates);
  updates.add_(step.apply);
  const torch::Tensor factors = Factors(config, step, updates);
  if (!kAdamW.IsOn(factors.device())) {
    ApplyReference(tensors, config, step, updates, /*average_gain=*/factors[-1]);
  } else if (ActsAsGpu(factors.device())) {
    ApplyOnGpu(tensors, factors, step.apply);
  } else if (step.apply.item<bool>()) {
    for (const AdamTensors& one : tensors) {
      cpu::StepAdam(SlotOf(one), *DataAs<AdamFactors>(factors));
    }
  }
}

}  // namespace trainmark::video
