// The weight of a linear layer, and the matrix product that gives its gradient.

#ifndef TRAINMARK_COMMON_KERNELS_LINEAR_WEIGHT_H_
#define TRAINMARK_COMMON_KERNELS_LINEAR_WEIGHT_H_

#include <utility>

#include "common/device/fast_path.h"
#include "torch/types.h"

namespace trainmark {

// A weight matrix, and optionally a copy of it in autocast's type.
struct Weight {
  // NOLINTNEXTLINE(google-explicit-constructor): any tensor is a weight without a copy.
  Weight(torch::Tensor master, torch::Tensor rounded = {})
      : master(std::move(master)), rounded(std::move(rounded)) {}

  // Returns the values for LibTorch's operators. Their gradient goes to `master`.
  torch::Tensor Differentiable() const;

  // Returns the values detached, for an operator that itself gives the gradient to `master`.
  torch::Tensor values() const { return (rounded.defined() ? rounded : master).detach(); }

  torch::Tensor master;  // If there is a copy, this tensor's own values are never read.
  torch::Tensor rounded;
};

// On a GPU, the product that gives a weight's gradient writes it in fp32, and where it will be
// summed over the ranks. The reference rounds it to 16 bits, widens it, and then copies it there.
extern const FastPath kWeightGradient;

// Returns transpose(gradient) * input. The operands have the same type, and so has the result of
// the reference. The fast path's result is fp32, and may be the reducer's own memory, so a backward
// function must return it unchanged as the gradient of `master`.
torch::Tensor WeightGradient(const torch::Tensor& gradient, const torch::Tensor& input,
                             const torch::Tensor& master);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_LINEAR_WEIGHT_H_
