// What passes between the fused layers of a convolutional network.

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

// One result under two names, for the two branches of a residual block. A fast kernel then gets the
// two gradients apart, and adds them as it reads them. Otherwise they are one and the same tensor.
struct Forked {
  torch::Tensor main;
  torch::Tensor shortcut;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_ACTIVATION_H_
