#include "common/kernels/rope/rope.h"

#include <cstdint>

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(RopeTest, MatchesTheReference) {
  struct Case {
    int64_t length, query_heads, groups, width;
  };
  for (const Case& one : {Case{37, 9, 3, 64}, Case{1, 1, 1, 32}, Case{5, 4, 1, 128}}) {
    const torch::Tensor angles = 7 * torch::rand({one.length, one.width / 2});
    const torch::Tensor rotations = torch::cat({angles.cos(), angles.sin()}, 1);
    const auto with = [&](auto split_and_rotate) {
      return [&, split_and_rotate](const Tensors& in) -> Tensors {
        const AttentionHeads heads =
            split_and_rotate(AsActivation(in[0]), one.query_heads, rotations.to(in[0].device()));
        return {heads.queries, heads.keys, heads.values};
      };
    };
    ExpectAllVersionsToMatch(
        "FusedRope", {torch::randn({3, one.length, one.query_heads + 2 * one.groups, one.width})},
        with(SplitAndRotate), with(SplitAndRotateReference));
  }
}

}  // namespace
}  // namespace trainmark
