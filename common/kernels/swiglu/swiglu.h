// SwiGLU, the gated activation of Llama's MLP. N: tokens. F: the MLP's width.

#ifndef TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_
#define TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_

#include <optional>
#include "common/kernels/linear/weight.h"
#include "torch/types.h"

namespace trainmark {

// `gate_up` is [N, 2 * F]: each token's gate, followed by the values that it gates. Returns the
// [N, F] silu(gate) * up in the same type. The fast versions save only their input for backward.
torch::Tensor SwiGlu(const torch::Tensor& gate_up);
torch::Tensor SwiGluReference(const torch::Tensor& gate_up);

// Returns linear(SwiGlu(gate_up), weight), without keeping SwiGLU's output. In backward, the pass
// that computes the gradient of `gate_up` also computes that output again, for the gradient of the
// [out, F] `weight`. This exists only on a GPU, and returns nullopt if the fast path does not
// apply.
std::optional<torch::Tensor> FusedSwiGluAndProject(const torch::Tensor& gate_up,
                                                   const Weight& weight);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_
