#include "common/kernels/convolution.h"

#include <vector>

#include "common/kernels/choice.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

struct Case {
  const char* name;
  std::vector<int64_t> input;
  int64_t out_channels;
  int64_t kernel;
  int64_t stride;
  Padding padding;
};

// The output, then the gradients of input and weight.
template <typename Function>
std::vector<torch::Tensor> Results(const Case& test, Function convolution, torch::Dtype type) {
  torch::manual_seed(1);
  const torch::Tensor input = torch::randn(test.input).to(type).requires_grad_();
  const torch::Tensor weight =
      torch::randn({test.out_channels, test.input[1], test.kernel, test.kernel})
          .to(type)
          .requires_grad_();
  const torch::Tensor output = convolution(input, weight, test.stride, test.padding);
  output.backward(torch::randn(output.sizes()).to(type));
  return {output, input.grad(), weight.grad()};
}

class ConvolutionTest : public testing::TestWithParam<Case> {};

TEST_P(ConvolutionTest, OutputAndGradientsMatchTheTwinInDoubles) {
  ChooseKernels(KernelChoice::kAll);
  const auto expected = Results(GetParam(), ConvolutionReference, torch::kDouble);
  ForEachInstructionSet([&] {
    const auto actual = Results(GetParam(), Convolution, torch::kFloat);
    EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr("CpuConvolution"));
    for (int i = 0; i < 3; ++i) {
      EXPECT_THAT(actual[i], TensorNear(expected[i], 16 * kFloatEpsilon)) << "result " << i;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, ConvolutionTest,
    testing::Values(Case{"Stem", {2, 3, 33, 30}, 64, 7, 2, {3, 3, 3, 3}},
                    Case{"Pointwise", {3, 64, 14, 14}, 600, 1, 1, {}},
                    Case{"PointwiseStrided", {3, 32, 9, 8}, 48, 1, 2, {}},
                    Case{"Winograd", {5, 64, 14, 13}, 160, 3, 1, {1, 1, 1, 1}},
                    Case{"WinogradUnpadded", {4, 32, 15, 18}, 32, 3, 1, {}},
                    Case{"WinogradManyTiles", {24, 32, 16, 16}, 32, 3, 1, {1, 1, 1, 1}},
                    Case{"StridedPaddedAfter", {3, 32, 28, 28}, 32, 3, 2, {0, 0, 1, 1}},
                    Case{"OddChannels", {2, 5, 7, 9}, 19, 3, 1, {1, 1, 1, 1}},
                    Case{"OnePixel", {1, 16, 1, 1}, 16, 3, 1, {1, 1, 1, 1}}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace trainmark
