#include <span>

#include "common/device/fast_path.h"
#include "common/kernels/adagrad/adagrad.h"

namespace trainmark {

void ApplyAdagradReference(std::span<const AdagradTensors> tensors, const AdagradStep& step) {
  const torch::NoGradGuard no_grad;
  const torch::Tensor skip = step.apply.logical_not().to(torch::kFloat);
  const torch::Tensor divisor = step.gradient_scale.reciprocal().to(torch::kFloat);
  for (const bool adagrad : {true, false}) {
    Tensors weights, gradients, sums;
    for (const auto& [weight, squares] : tensors) {
      if (squares.defined() != adagrad) continue;
      weights.push_back(weight);
      gradients.push_back(weight.grad());
      sums.push_back(squares);
    }
    if (weights.empty()) continue;
    if (adagrad) {
      // The step count affects only lr_decay, which is zero here.
      const Tensors steps(weights.size(), torch::ones_like(step.rate, torch::kFloat));
      at::_fused_adagrad_(weights, gradients, sums, steps, step.rate, /*lr_decay=*/0,
                          /*weight_decay=*/0, step.epsilon, /*maximize=*/false, divisor, skip);
    } else {
      at::_fused_sgd_(weights, gradients, {}, /*weight_decay=*/0, /*momentum=*/0, step.rate,
                      /*dampening=*/0, /*nesterov=*/false, /*maximize=*/false,
                      /*is_first_step=*/false, divisor, skip);
    }
  }
}

}  // namespace trainmark
