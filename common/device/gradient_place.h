// Lets backward write a parameter's gradient straight into the buffer in which it will be summed
// over the ranks, which saves copying it there.

#ifndef TRAINMARK_COMMON_DEVICE_GRADIENT_PLACE_H_
#define TRAINMARK_COMMON_DEVICE_GRADIENT_PLACE_H_

#include "torch/csrc/autograd/function_hook.h"
#include "torch/csrc/autograd/variable.h"
#include "torch/types.h"

namespace trainmark {

// The hook that the owner of such a buffer sets on each of its parameters.
struct GradientPlace : torch::autograd::PostAccumulateGradHook {
  // Returns the parameter's part of the buffer, or an undefined tensor if that part already holds a
  // gradient or has been claimed in this step.
  virtual torch::Tensor Claim() = 0;
};

// Returns an uninitialised, contiguous fp32 tensor, which a backward function must fill and then
// return as the gradient of `weight`. If the weight has no free place, the result is `otherwise` if
// that is defined, and else a new tensor.
inline torch::Tensor NewGradientFor(const torch::Tensor& weight,
                                    const torch::Tensor& otherwise = {}) {
  if (weight.is_leaf() && weight.requires_grad() && weight.is_contiguous()) {
    const auto& hook = torch::autograd::impl::post_acc_grad_hooks(weight);
    if (auto* place = dynamic_cast<GradientPlace*>(hook.get())) {
      if (torch::Tensor claimed = place->Claim(); claimed.defined()) return claimed;
    }
  }
  return otherwise.defined() ? otherwise : weight.new_empty(weight.sizes(), torch::kFloat);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_GRADIENT_PLACE_H_
