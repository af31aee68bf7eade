#include <span>

#include "common/device/fast_path.h"
#include "common/kernels/adamw/adamw.h"

namespace trainmark {

void ApplyAdamWReference(std::span<const AdamTensors> tensors, const AdamStep& step) {
  const torch::NoGradGuard no_grad;
  Tensors weights, gradients, first_moments, second_moments, copied, copies;
  for (const AdamTensors& one : tensors) {
    weights.push_back(one.weight);
    gradients.push_back(one.weight.grad());
    first_moments.push_back(one.first_moment);
    second_moments.push_back(one.second_moment);
    if (!one.rounded.defined()) continue;
    copied.push_back(one.weight);
    copies.push_back(one.rounded);
  }
  at::_fused_adamw_(weights, gradients, first_moments, second_moments, /*max_exp_avg_sqs=*/{},
                    Tensors(weights.size(), step.updates.to(torch::kFloat)), step.rate, step.beta1,
                    step.beta2, step.weight_decay, step.epsilon,
                    /*amsgrad=*/false, /*maximize=*/false, step.gradient_scale.reciprocal(),
                    step.apply.logical_not().to(torch::kFloat));
  if (!copies.empty()) at::_foreach_copy_(copies, copied);
}

}  // namespace trainmark
