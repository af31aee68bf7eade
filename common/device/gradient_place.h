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

// Returns the uninitialised place of the gradient of `weight`, or an undefined tensor if it has no
// free place in that layout. A backward function must fill it, and return it as that gradient.
inline torch::Tensor ClaimGradientPlace(
    const torch::Tensor& weight, torch::MemoryFormat layout = torch::MemoryFormat::Contiguous) {
  if (!weight.is_leaf() || !weight.requires_grad() || !weight.is_contiguous(layout)) return {};
  auto* place =
      dynamic_cast<GradientPlace*>(torch::autograd::impl::post_acc_grad_hooks(weight).get());
  return place != nullptr ? place->Claim() : torch::Tensor();
}

// Like ClaimGradientPlace, but returns a new fp32 tensor if there is no free place.
inline torch::Tensor NewGradientFor(const torch::Tensor& weight,
                                    torch::MemoryFormat layout = torch::MemoryFormat::Contiguous) {
  const torch::Tensor place = ClaimGradientPlace(weight, layout);
  return place.defined() ? place : torch::empty_like(weight, torch::kFloat, layout);
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DEVICE_GRADIENT_PLACE_H_
