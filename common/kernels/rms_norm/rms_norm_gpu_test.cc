#include "common/kernels/rms_norm/rms_norm.h"

#include <cstdint>
#include <utility>

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// The inputs are x, the gain, and perhaps a branch.
template <auto kOperator>
Tensors BothResults(const Tensors& in) {
  const Normalized out = kOperator(in[0], in.size() > 2 ? in[2] : torch::Tensor(), in[1], 0.1);
  return {out.tokens, out.sum};
}

TEST(RmsNormTest, MatchesTheReference) {
  for (const auto [tokens, width] : {std::pair<int64_t, int64_t>{131, 576}, {1, 16}, {9, 4096}}) {
    Tensors inputs = {torch::randn({tokens, width}), torch::randn(width)};
    ExpectAllVersionsToMatch("FusedRmsNorm", inputs, BothResults<AddAndNormalize>,
                             BothResults<AddAndNormalizeReference>);
    inputs.push_back(torch::randn({tokens, width}));
    ExpectAllVersionsToMatch("FusedRmsNorm", inputs, BothResults<AddAndNormalize>,
                             BothResults<AddAndNormalizeReference>);
  }
}

TEST(RmsNormTest, TheFusedProjectionMatchesTheReference) {
  const Tensors inputs = {torch::randn({19, 48}), torch::randn(48), torch::randn({19, 48}),
                          torch::randn({40, 48})};
  ExpectToMatchTheReference("RmsNormAndProject", inputs, [](const Tensors& in) -> Tensors {
    if (const auto fused = FusedNormalizeAndProject(in[0], in[2], in[1], 0.1, in[3]))
      return {fused->tokens, fused->sum};
    const Tensors plain = BothResults<AddAndNormalizeReference>(in);
    return {torch::linear(plain[0], in[3]), plain[1]};
  });
}

TEST(RmsNormTest, TheSumNeedNotBeUsed) {
  ExpectAllVersionsToMatch(
      "FusedRmsNorm", {torch::randn({5, 32}), torch::randn(32), torch::randn({5, 32})},
      [](const Tensors& in) -> Tensors { return {BothResults<AddAndNormalize>(in)[0]}; },
      [](const Tensors& in) -> Tensors { return {BothResults<AddAndNormalizeReference>(in)[0]}; });
}

}  // namespace
}  // namespace trainmark
