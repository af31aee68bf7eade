#include "common/base/parallel.h"
#include "common/kernels/fp8/cast.h"
#include "common/kernels/fp8/gpu.h"

namespace trainmark {

Fp8Matrix CastToFp8Reference(const torch::Tensor& matrix, const Fp8Cast& cast) {
  const float limit = gpu::Fp8Limit(cast.type == torch::kFloat8_e5m2);
  const torch::Tensor x = matrix.detach().to(torch::kFloat);
  const torch::Tensor largest = cast.largest.defined() ? cast.largest : x.abs().amax();
  const torch::Tensor factor =
      torch::full_like(largest, limit) / largest.clamp_min(gpu::kLeastLargest);
  const torch::Tensor values = (x * factor).clamp_(-limit, limit).to(cast.type).contiguous();
  Fp8Matrix result = {.values = cast.wants_values ? values : torch::Tensor(),
                      .largest = largest,
                      .scale = factor.reciprocal()};
  if (cast.wants_transposed) {
    result.transposed = x.new_zeros({x.size(1), RoundUp(x.size(0), kFp8Multiple)}, cast.type);
    result.transposed.slice(1, 0, x.size(0)).copy_(values.t());
  }
  return result;
}

}  // namespace trainmark
