#include "common/kernels/batch_norm/batch_norm.h"

#include <limits>
#include <tuple>
#include <vector>

#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

constexpr int64_t kChannels = 48;

BatchNormTensors RandomTensors(torch::Dtype type) {
  return {.weight = torch::randn(kChannels).to(type).requires_grad_(),
          .bias = torch::randn(kChannels).to(type).requires_grad_(),
          .running_mean = torch::randn(kChannels).to(type),
          .running_var = (torch::rand(kChannels) + 0.5).to(type)};
}

// The parameters are batch statistics, a residual, and a ReLU.
class BatchNormTest : public testing::TestWithParam<std::tuple<bool, bool, bool>> {
 protected:
  // Returns the output, gradients and running statistics, computed in `type` from inputs that were
  // rounded to `stored`.
  template <typename Function>
  std::vector<torch::Tensor> Results(Function function, torch::Dtype stored, torch::Dtype type) {
    const auto [batch_statistics, add, relu] = GetParam();
    torch::manual_seed(1);
    const auto random = [&] { return torch::randn({5, kChannels, 7, 9}).to(stored).to(type); };
    const torch::Tensor x = random().requires_grad_();
    const torch::Tensor residual = add ? random().requires_grad_() : torch::Tensor();
    const BatchNormTensors tensors = RandomTensors(type == torch::kDouble ? type : torch::kFloat);
    const torch::Tensor y =
        function(x, residual, tensors, {.batch_statistics = batch_statistics, .relu = relu});
    y.backward(random());
    std::vector results = {y,
                           x.grad(),
                           tensors.weight.grad(),
                           tensors.bias.grad(),
                           tensors.running_mean,
                           tensors.running_var};
    if (add) results.push_back(residual.grad());
    return results;
  }

  void ExpectToMatchTheReference(torch::Dtype type, double tolerance) {
    const auto expected = Results(BatchNormAddReluReference, type, torch::kDouble);
    ForEachInstructionSet([&] {
      const auto actual = Results(BatchNormAddRelu, type, type);
      EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr("CpuBatchNorm"));
      for (int i = 0; i < actual.size(); ++i) {
        EXPECT_THAT(actual[i], TensorNear(expected[i], tolerance)) << "result " << i;
      }
    });
  }
};

TEST_P(BatchNormTest, MatchesTheReferenceInFloat) {
  ExpectToMatchTheReference(torch::kFloat, 4 * kFloatEpsilon);
}

TEST_P(BatchNormTest, MatchesTheReferenceInBfloat16) {
  ExpectToMatchTheReference(torch::kBFloat16, kBfloat16Epsilon / 2);
}

INSTANTIATE_TEST_SUITE_P(Forms, BatchNormTest,
                         testing::Combine(testing::Bool(), testing::Bool(), testing::Bool()));

TEST(BatchNormAddReluTest, ALargeMeanDoesNotSwampTheVariance) {
  const torch::Tensor x = torch::randn({8, kChannels, 32, 32}) + 1e4;
  const BatchNormTensors tensors = RandomTensors(torch::kFloat);
  BatchNormAddRelu(x, {}, tensors, {.momentum = 1});
  EXPECT_THAT(tensors.running_var,
              TensorNear(x.to(torch::kDouble).var({0, 2, 3}), 4 * kFloatEpsilon));
}

TEST(BatchNormAddReluTest, TheReluDoesNotHideANan) {
  const torch::Tensor x =
      torch::full({2, kChannels, 2, 2}, std::numeric_limits<float>::quiet_NaN());
  const torch::Tensor y = BatchNormAddRelu(x, {}, RandomTensors(torch::kFloat), {.relu = true});
  EXPECT_TRUE(y.isnan().all().item<bool>());
}

}  // namespace
}  // namespace trainmark
