// SwiGLU, the gated activation of Llama's MLP. N: tokens. F: the MLP's width.

#ifndef TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_
#define TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_

#include "torch/types.h"

namespace trainmark {

// `gate_up` is [N, 2 * F]: each token's gate, followed by the values that it gates. Returns the
// [N, F] silu(gate) * up in the same type. The fast versions save only their input for backward.
torch::Tensor SwiGlu(const torch::Tensor& gate_up);
torch::Tensor SwiGluReference(const torch::Tensor& gate_up);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_SWIGLU_SWIGLU_H_
