#include "common/kernels/cross_entropy/cross_entropy.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// The first case has several chunks, the second more packs than a block has threads, and the third
// a vocabulary that only the reference takes.
TEST(HeadCrossEntropyTest, MatchesLibTorchOnAllLogitsAtOnce) {
  for (const auto [tokens, vocabulary] :
       {std::pair<int64_t, int64_t>{TokensInHeadChunk(/*on_gpu=*/true, /*weight_trains=*/true) + 9,
                                    48},
        {7, 4144},
        {300, 37}}) {
    const torch::Tensor labels = torch::randint(vocabulary, {tokens}, torch::kLong);
    labels[0] = vocabulary - 1;
    labels[3] = -100;
    ExpectAllVersionsToMatch(
        "ChunkedHead", {torch::randn({tokens, 16}), torch::randn({vocabulary, 16}) / 4},
        [&](const Tensors& in) -> Tensors {
          return {HeadCrossEntropy(in[0], in[1], in[1].detach(), labels.to(in[0].device()))};
        },
        [&](const Tensors& in) -> Tensors {
          return {torch::cross_entropy_loss(in[0].mm(in[1].t()), labels, {}, at::Reduction::Sum)};
        });
  }
}

TEST(HeadCrossEntropyTest, HugeLogitsAreExactAndANanSpreads) {
  const auto check = [](torch::Device device) {
    const torch::Tensor logits = torch::full({2, 32}, -1e4);
    logits[0][5] = 1e4;
    logits[1][7] = NAN;
    const torch::Tensor labels = torch::tensor({6, 6}).to(device);
    const torch::Tensor losses =
        CrossEntropyInPlace(logits.to(device), labels, /*to_gradient=*/false);
    EXPECT_EQ(losses[0].item<float>(), 2e4);
    EXPECT_TRUE(std::isnan(losses[1].item<float>()));
  };
  check(TestGpu());
  ChooseKernels(KernelChoice::kAll);
  check(torch::kCPU);
}

}  // namespace
}  // namespace trainmark
