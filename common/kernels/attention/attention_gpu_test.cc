#include "common/kernels/attention/attention.h"

#include <cmath>

#include "common/device/fast_path.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// On a GPU this shows that LibTorch's fused kernels take grouped queries. The first case has
// several tiles of the CPU's kernel in both directions.
TEST(GpuAttentionTest, CausalAttentionWithGroupsIsItsDefinition) {
  const auto fused = [](const Tensors& in) -> Tensors {
    return {CausalAttention(AsActivation(in[0]), AsActivation(in[1]), AsActivation(in[2]))};
  };
  const auto written_out = [](const Tensors& in) -> Tensors {
    const auto by_head = [&](const torch::Tensor& x) {
      return x.repeat_interleave(in[0].size(2) / x.size(2), 2).transpose(1, 2);
    };
    const torch::Tensor scores =
        by_head(in[0]).matmul(by_head(in[1]).mT()) / std::sqrt(in[0].size(3));
    const torch::Tensor later = torch::ones_like(scores, torch::kBool).triu(1);
    return {scores.masked_fill(later, -INFINITY)
                .softmax(3)
                .matmul(by_head(in[2]))
                .transpose(1, 2)
                .flatten(2)};
  };
  for (const int64_t length : {401, 5}) {
    ExpectAllVersionsToMatch("",
                             {torch::randn({2, length, 6, 32}), torch::randn({2, length, 2, 32}),
                              torch::randn({2, length, 2, 32})},
                             fused, written_out);
  }
}

}  // namespace
}  // namespace trainmark
