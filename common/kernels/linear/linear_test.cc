#include "common/kernels/linear/linear.h"

#include <array>
#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// Samples, in and out.
using Sizes = std::array<int64_t, 3>;

// The output, then the gradients of input, bias and weight.
std::vector<torch::Tensor> Results(Sizes sizes, torch::Dtype type, torch::Dtype weight_type) {
  const auto [samples, in, out] = sizes;
  torch::manual_seed(1);
  // Use values that bfloat16 holds exactly, so that every type starts from the same inputs.
  const auto random = [](torch::IntArrayRef shape, torch::Dtype as) {
    return torch::randn(shape).to(torch::kBFloat16).to(as);
  };
  const torch::Tensor input = random({samples, in}, type).requires_grad_();
  const torch::Tensor weight = random({out, in}, weight_type).requires_grad_();
  const torch::Tensor bias = random({out}, weight_type).requires_grad_();
  const torch::Tensor output = FastLinear(input, weight, bias);
  output.backward(random(output.sizes(), type));
  return {output, input.grad(), bias.grad(), weight.grad()};
}

class LinearTest : public testing::TestWithParam<Sizes> {};

TEST_P(LinearTest, OutputAndGradientsMatchTheReferenceInDoubles) {
  ChooseKernels(KernelChoice::kAll);
  const auto expected = Results(GetParam(), torch::kDouble, torch::kDouble);
  ForEachInstructionSet([&] {
    for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16}) {
      if (type == torch::kBFloat16 && GetParam()[1] % 2 == 1) continue;
      SCOPED_TRACE(type);
      const auto actual = Results(GetParam(), type, torch::kFloat);
      EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr("CpuLinear"));
      constexpr double kSumError = 16 * kFloatEpsilon;
      const double error = type == torch::kFloat ? kSumError : kBfloat16Epsilon / 2;
      for (int i = 0; i < 4; ++i) {
        EXPECT_THAT(actual[i], TensorNear(expected[i], i < 2 ? error : kSumError)) << i;
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Shapes, LinearTest,
                         testing::Values(Sizes{128, 2, 2}, Sizes{177, 13, 19}, Sizes{601, 3456, 70},
                                         Sizes{301, 38, 1500}, Sizes{4099, 66, 130}));

}  // namespace
}  // namespace trainmark
