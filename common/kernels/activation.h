// Types for the activations that pass between the fused layers of a convolutional network.

#ifndef TRAINMARK_COMMON_KERNELS_ACTIVATION_H_
#define TRAINMARK_COMMON_KERNELS_ACTIVATION_H_

#include <cstdint>

#include "torch/types.h"

namespace trainmark {

// Rows of zeros below each image, and columns of zeros to its right.
struct Margin {
  bool empty() const { return rows == 0 && columns == 0; }

  int64_t rows = 0;
  int64_t columns = 0;
};

// One result as two tensors, one for each branch of the next residual block. A fused kernel then
// receives the two gradients separately and adds them as it reads them, which saves autograd's
// addition. Without such a kernel, both members are the same tensor.
struct ForkedTensor {
  torch::Tensor main;
  torch::Tensor shortcut;
};

// Appends the margin's rows and columns of zeros to `y`, which is [N, C, H, W].
inline torch::Tensor AddMargin(const torch::Tensor& y, Margin margin) {
  return margin.empty() ? y : torch::constant_pad_nd(y, {0, margin.columns, 0, margin.rows});
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ACTIVATION_H_
