// The length of a gradient, for clipping and for detecting overflow.

#ifndef TRAINMARK_COMMON_PARALLEL_GRADIENT_NORM_H_
#define TRAINMARK_COMMON_PARALLEL_GRADIENT_NORM_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "common/device/stand_in.h"
#include "torch/types.h"

namespace trainmark {

// Returns the sum of the squares of all elements, as a scalar on the device. The tensors are
// contiguous, and there is at least one.
inline torch::Tensor SquaredNorm(const std::vector<torch::Tensor>& tensors) {
  // LibTorch's norm on a CPU keeps a running sum in fp32, which loses more than 1% over a
  // hundred million elements.
  constexpr int64_t kCpuChunk = 1 << 18;
  std::vector<torch::Tensor> parts;
  for (const torch::Tensor& tensor : tensors) {
    if (IsGpuOrStandIn(tensor.device())) {
      parts.push_back(tensor);
    } else {
      std::ranges::copy(tensor.flatten().split(kCpuChunk), std::back_inserter(parts));
    }
  }
  if (parts.size() == 1) return parts[0].norm().square();
  return torch::stack(torch::_foreach_norm(parts)).square().sum();
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_PARALLEL_GRADIENT_NORM_H_
