#include "common/kernels/attention/attention.h"

#include "common/device/fast_path.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(GpuAttentionTest, TheSpareTokenStandsForTheExtraPair) {
  const Tensors inputs = {torch::randn({3, 5, 16}), torch::randn({3, 7, 32}),
                          torch::randn({1, 1, 32})};
  ExpectToMatchTheReference("", inputs, [](const Tensors& in) -> Tensors {
    // What the spare token holds must not matter.
    const torch::Tensor spare = in[1].slice(1, 0, SpareTokens(in[1].device()));
    return {MultiHeadAttention(in[0], torch::cat({in[1], spare}, 1), /*heads=*/2, in[2])};
  });
}

}  // namespace
}  // namespace trainmark
