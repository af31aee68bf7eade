#include "common/kernels/attention/attention.h"

#include <cmath>
#include <vector>

#include "ATen/Parallel.h"
#include "common/device/fast_path.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

constexpr int64_t kSamples = 3;
constexpr int64_t kHeads = 2;

struct Case {
  int64_t queries;
  int64_t keys;
  int64_t head_width;
  bool extra;
  double spread = 1;  // Scales the attention scores.
};

void UseTheKernel() {
  ChooseKernels(KernelChoice::kAll);
  at::set_num_threads(2);
}

// In double precision, MultiHeadAttention uses the reference.
void ExpectToMatchTheReference(const Case& c, torch::Dtype narrow) {
  SCOPED_TRACE(testing::Message() << c.queries << " queries, " << c.keys << " keys, " << narrow);
  const int64_t width = kHeads * c.head_width;
  const torch::Tensor dy = torch::randn({kSamples, c.queries, width});
  const std::vector<torch::Tensor> inputs = {
      c.spread * torch::randn({kSamples, c.queries, 3 * width}),
      torch::randn({kSamples, c.keys, 2 * width}), torch::randn({1, 1, 2 * width})};
  const auto run = [&](torch::Dtype type) {
    std::vector<torch::Tensor> x(c.extra ? 3 : 2);
    for (size_t i = 0; i < x.size(); ++i)
      x[i] = inputs[i].detach().to(narrow).to(type).requires_grad_();
    const torch::Tensor y = MultiHeadAttention(x[0].narrow(2, width, width), x[1], kHeads,
                                               c.extra ? x[2] : torch::Tensor());
    EXPECT_EQ(y.grad_fn()->name().find("CpuAttention") != std::string::npos, type == narrow);
    y.backward(dy.to(narrow).to(type));
    std::vector<torch::Tensor> results = {y};
    for (const torch::Tensor& input : x) results.push_back(input.grad());
    return results;
  };
  const std::vector<torch::Tensor> actual = run(narrow);
  const std::vector<torch::Tensor> expected = run(torch::kDouble);
  // A score's rounding error is the relative error of its probability.
  const double tolerance = narrow == torch::kFloat
                               ? 4 * c.spread * std::sqrt(c.head_width) * kFloatEpsilon
                               : kBfloat16Epsilon;
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_THAT(actual[i], TensorNear(expected[i], tolerance)) << "result " << i;
  }
}

TEST(AttentionTest, MatchesTheReference) {
  UseTheKernel();
  torch::manual_seed(1);
  ForEachInstructionSet([] {
    for (const Case& c : {Case{196, 784, 64, true}, Case{196, 196, 72, false}, Case{1, 1, 5, true},
                          Case{7, 128, 16, true}, Case{33, 300, 24, false, /*spread=*/50}}) {
      ExpectToMatchTheReference(c, torch::kFloat);
    }
    for (const Case& c : {Case{196, 784, 64, true}, Case{196, 196, 72, false}, Case{1, 2, 6, true},
                          Case{7, 128, 16, true}, Case{33, 301, 160, false, /*spread=*/10}}) {
      ExpectToMatchTheReference(c, torch::kBFloat16);
    }
  });
}

TEST(AttentionTest, PassesOnWhatIsNotANumber) {
  UseTheKernel();
  ForEachInstructionSet([] {
    const torch::Tensor keys_values = torch::randn({2, 200, 32});
    keys_values.select(1, 5).select(1, 0).fill_(NAN);
    for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16}) {
      EXPECT_TRUE(MultiHeadAttention(torch::randn({2, 4, 16}, type), keys_values.to(type), 1)
                      .isnan()
                      .all()
                      .item<bool>());
    }
  });
}

}  // namespace
}  // namespace trainmark
