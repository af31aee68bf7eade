#include "common/kernels/convolution/convolution.h"

#include <vector>

#include "common/base/machine.h"
#include "common/device/fast_path.h"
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
std::vector<torch::Tensor> Results(const Case& test, Function convolution, torch::Dtype type,
                                   torch::Dtype weight_type) {
  torch::manual_seed(1);
  // Use values that bfloat16 holds exactly, so that every type starts from the same inputs.
  const auto random = [](torch::IntArrayRef shape, torch::Dtype as) {
    return torch::randn(shape, torch::kFloat).to(torch::kBFloat16).to(as);
  };
  const torch::Tensor input = random(test.input, type).requires_grad_();
  const torch::Tensor weight =
      random({test.out_channels, test.input[1], test.kernel, test.kernel}, weight_type)
          .requires_grad_();
  const torch::Tensor output = convolution(input, weight, test.stride, test.padding);
  output.backward(random(output.sizes(), type));
  return {output, input.grad(), weight.grad()};
}

class ConvolutionTest : public testing::TestWithParam<Case> {};

TEST_P(ConvolutionTest, OutputAndGradientsMatchTheReferenceInDoubles) {
  ChooseKernels(KernelChoice::kAll);
  const auto expected = Results(GetParam(), ConvolutionReference, torch::kDouble, torch::kDouble);
  ForEachInstructionSet([&] {
    for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16}) {
      SCOPED_TRACE(type);
      const auto actual = Results(GetParam(), Convolution, type, torch::kFloat);
      EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr("CpuConvolution"));
      constexpr double kSumError = 16 * kFloatEpsilon;
      const double error = type == torch::kFloat ? kSumError : kBfloat16Epsilon / 2;
      EXPECT_THAT(actual[0], TensorNear(expected[0], error));
      // On processors without bfloat16, LibTorch rounds the input gradient's partial sums too.
      const bool rounds_often = type == torch::kBFloat16 && !HasNativeBfloat16();
      EXPECT_THAT(actual[1], TensorNear(expected[1], rounds_often ? kBfloat16Epsilon : error));
      EXPECT_THAT(actual[2], TensorNear(expected[2], kSumError));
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
                    Case{"Deep", {1, 256, 17, 17}, 290, 3, 1, {1, 1, 1, 1}},
                    Case{"OddChannels", {2, 5, 7, 9}, 19, 3, 1, {1, 1, 1, 1}},
                    Case{"OnePixel", {1, 16, 1, 1}, 16, 3, 1, {1, 1, 1, 1}}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace trainmark
