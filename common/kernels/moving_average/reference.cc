#include <span>

#include "common/kernels/moving_average/moving_average.h"

namespace trainmark {

void UpdateAveragesReference(std::span<const AveragedTensor> tensors, const torch::Tensor& gain,
                             const torch::Tensor& apply) {
  const torch::NoGradGuard no_grad;
  // _foreach_lerp_ would need the gain on the host, so use one lerp_ for each tensor.
  const torch::Tensor applied = gain * apply;
  for (const auto& [value, average] : tensors) average.lerp_(value, applied);
}

}  // namespace trainmark
