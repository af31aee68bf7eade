#include <vector>

#include "common/kernels/rope/rope.h"

namespace trainmark {

AttentionHeads SplitAndRotateReference(const torch::Tensor& qkv, int64_t query_heads,
                                       const torch::Tensor& rotations) {
  const std::vector<torch::Tensor> table = rotations.unsqueeze(1).chunk(2, 2);
  const auto rotate = [&, &cos = table[0], &sin = table[1]](const torch::Tensor& heads) {
    const std::vector<torch::Tensor> x = heads.chunk(2, 3);
    return torch::cat({x[0] * cos - x[1] * sin, x[1] * cos + x[0] * sin}, 3)
        .to(heads.scalar_type());
  };
  const int64_t groups = (qkv.size(2) - query_heads) / 2;
  const std::vector<torch::Tensor> parts = qkv.split_with_sizes({query_heads, groups, groups}, 2);
  // As a view, the values would keep all of `qkv` in memory until backward.
  return {rotate(parts[0]), rotate(parts[1]), parts[2].contiguous()};
}

}  // namespace trainmark
