#include "common/kernels/gelu/gelu.h"

#include "common/device/fast_path.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

void ExpectToMatchTheReference(torch::Dtype type, double reach, double tolerance) {
  const torch::Tensor x = torch::linspace(-reach, reach, 40'000).to(type).requires_grad_();
  const torch::Tensor exact = x.detach().to(torch::kDouble).requires_grad_();
  const torch::Tensor dy = x.detach().cos();
  const torch::Tensor y = Gelu(x);
  const torch::Tensor expected = torch::gelu(exact, "tanh");
  y.backward(dy);
  expected.backward(dy.to(torch::kDouble));
  EXPECT_THAT(y.grad_fn()->name(), testing::HasSubstr("CpuGelu"));
  EXPECT_THAT(y, TensorNear(expected, tolerance));
  EXPECT_THAT(x.grad(), TensorNear(exact.grad(), tolerance));
}

TEST(GeluTest, MatchesTheReference) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] {
    for (const double reach : {3, 3000}) {
      ExpectToMatchTheReference(torch::kFloat, reach, 4 * kFloatEpsilon);
      ExpectToMatchTheReference(torch::kBFloat16, reach, kBfloat16Epsilon / 2);
    }
  });
}

}  // namespace
}  // namespace trainmark
