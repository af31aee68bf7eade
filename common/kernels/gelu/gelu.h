// The GELU activation, in its tanh approximation.

#ifndef TRAINMARK_COMMON_KERNELS_GELU_GELU_H_
#define TRAINMARK_COMMON_KERNELS_GELU_GELU_H_

#include "torch/types.h"

namespace trainmark {

// Differentiable and elementwise. The reference is torch::gelu(x, "tanh"). The fast version is for
// a CPU.
torch::Tensor Gelu(const torch::Tensor& x);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_GELU_GELU_H_
