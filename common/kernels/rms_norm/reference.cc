#include "common/kernels/launch.h"
#include "common/kernels/rms_norm/rms_norm.h"

namespace trainmark {

Normalized AddAndNormalizeReference(const torch::Tensor& x, const torch::Tensor& branch,
                                    const torch::Tensor& gain, double epsilon) {
  const torch::Tensor sum = branch.defined() ? x + branch : x;
  const torch::Tensor tokens = torch::rms_norm(sum, sum.size(1), gain, epsilon);
  const torch::Dtype type = AutocastType(x.device());
  return {sum, type == torch::kFloat ? tokens : tokens.to(type)};
}

}  // namespace trainmark
