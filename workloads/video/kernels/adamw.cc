#include "workloads/video/kernels/adamw.h"

#include <vector>

#include "common/kernels/choice.h"
#include "common/kernels/launch.h"
#include "workloads/video/kernels/cpu_adamw.h"
#include "workloads/video/kernels/gpu_adamw.h"

namespace trainmark::video {
namespace {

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
  return {one.weight.numel(),       DataAs<float>(one.weight.grad()), DataAs<float>(one.weight),
          DataAs<float>(one.first), DataAs<float>(one.second),        DataAs<float>(one.average)};
}

void ApplyOnGpu(std::span<const AdamTensors> tensors, const torch::Tensor& factors,
                const torch::Tensor& apply) {
  gpu::StepAdam kernel = {.factors = DataAs<AdamFactors>(factors), .apply = DataAs<bool>(apply)};
  const auto launch = [&] {
    Launch(factors.device(), kernel.list.blocks(), kernel);
    kernel.list = {};
  };
  for (const AdamTensors& one : tensors) {
    if (kernel.list.full()) launch();
    kernel.list.Add(SlotOf(one));
  }
  launch();
}

void ApplyReference(std::span<const AdamTensors> tensors, const torch::Tensor& factors,
                    const torch::Tensor& apply) {
  const std::vector<torch::Tensor> all = factors.unbind();
  const auto [gradient_scale, first_gain, second_gain, kept, stride, epsilon, average_gain] =
      std::tie(all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
  const auto set = [&](const torch::Tensor& tensor, const torch::Tensor& value) {
    tensor.copy_(torch::where(apply, value, tensor));
  };
  for (const auto& [weight, first, second, average] : tensors) {
    const torch::Tensor gradient = weight.grad() * gradient_scale;
    set(first, first.lerp(gradient, first_gain));
    set(second, second.lerp(gradient.square(), second_gain));
    set(weight, weight * kept - stride * first / (second.sqrt() + epsilon));
    set(average, average.lerp(weight, average_gain));
  }
}

}  // namespace

void ApplyAdamW(std::span<const AdamTensors> tensors, const OptimizerConfig& config,
                const StepState& step, const torch::Tensor& updates) {
  const torch::NoGradGuard no_grad;
  updates.add_(step.apply);
  const torch::Tensor factors = Factors(config, step, updates);
  if (!UseFast(Kernel::kAdamW, factors.device())) {
    ApplyReference(tensors, factors, step.apply);
  } else if (ActsAsGpu(factors.device())) {
    ApplyOnGpu(tensors, factors, step.apply);
  } else if (step.apply.item<bool>()) {
    for (const AdamTensors& one : tensors) {
      cpu::StepAdam(SlotOf(one), *DataAs<AdamFactors>(factors));
    }
  }
}

}  // namespace trainmark::video
