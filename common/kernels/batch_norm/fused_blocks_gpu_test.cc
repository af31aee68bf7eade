// The GPU's kernels that fuse several layers, against the same calls on the references in doubles.

#include "common/device/fast_path.h"
#include "common/kernels/batch_norm/batch_norm.h"
#include "common/kernels/bias_relu/bias_relu.h"
#include "common/kernels/linear_relu/linear_relu.h"
#include "common/testing/fast_path_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

torch::Tensor Images(int64_t height, int64_t width) {
  return torch::randn({3, height, width, 24}).permute({0, 3, 1, 2});
}

// With fresh running statistics.
BatchNormTensors NormOf(const torch::Tensor& weight, const torch::Tensor& bias) {
  return {weight, bias, torch::zeros_like(bias), torch::ones_like(bias)};
}

Tensors Both(const ForkedTensor& y) { return {y.main, y.shortcut}; }

TEST(FusedBlocksTest, BatchNormWritesAndReadsAMargin) {
  for (const Margin margin : {Margin{1, 1}, Margin{1, 0}, Margin{0, 1}}) {
    ExpectToMatchTheReference("GpuBatchNorm", {Images(6, 9), torch::randn(24), torch::randn(24)},
                              [&](const Tensors& in) -> Tensors {
                                return {BatchNormAddRelu(in[0], {}, NormOf(in[1], in[2]),
                                                         {.relu = true, .margin = margin})};
                              });
  }
}

TEST(FusedBlocksTest, JoiningBranchesAddsTheTwoGradients) {
  const Tensors inputs = {Images(7, 5),     Images(7, 5),     torch::randn(24),
                          torch::randn(24), torch::randn(24), torch::randn(24)};
  ExpectToMatchTheReference("GpuBatchNorm", inputs, [](const Tensors& in) {
    const BatchNormTensors second = NormOf(in[4], in[5]);
    return Both(
        BatchNormAddReluForked(in[0], NormOf(in[2], in[3]), in[1], &second, {.relu = true}));
  });
  const Tensors four(inputs.begin(), inputs.begin() + 4);
  ExpectToMatchTheReference("GpuBatchNorm", four, [](const Tensors& in) {
    return Both(
        BatchNormAddReluForked(in[0], NormOf(in[2], in[3]), in[1], nullptr, {.relu = true}));
  });
  ExpectToMatchTheReference("GpuBatchNorm", four, [](const Tensors& in) -> Tensors {
    return {BatchNormAddReluForked(in[0], NormOf(in[2], in[3]), in[1], nullptr, {.relu = true})
                .shortcut};
  });
  ExpectToMatchTheReference(
      "GpuFusedBias", {inputs[0], inputs[1], inputs[2]}, [](const Tensors& in) {
        return Both(BiasAddReluForked(in[0].clone(), in[2], in[1], /*relu=*/true));
      });
}

TEST(FusedBlocksTest, TheCpuVersionAddsTheTwoGradientsToo) {
  const Tensors inputs = {torch::randn({3, 32, 7, 5}), torch::randn({3, 32, 7, 5}),
                          torch::randn(32), torch::randn(32)};
  const auto run = [&](KernelChoice kernels, bool relu) {
    ChooseKernels(kernels);
    Tensors in;
    for (const torch::Tensor& input : inputs) in.push_back(input.clone().requires_grad_());
    const ForkedTensor y =
        BatchNormAddReluForked(in[0], NormOf(in[2], in[3]), in[1], nullptr, {.relu = relu});
    EXPECT_EQ(y.main.is_same(y.shortcut), kernels == KernelChoice::kReference);
    return torch::autograd::grad({(y.main * inputs[0]).sum() + y.shortcut.square().sum()}, in);
  };
  for (const bool relu : {false, true}) {
    const Tensors actual = run(KernelChoice::kAll, relu);
    const Tensors expected = run(KernelChoice::kReference, relu);
    for (size_t i = 0; i < inputs.size(); ++i)
      EXPECT_THAT(actual[i], TensorNear(expected[i], 32 * kFloatEpsilon)) << i;
  }
}

TEST(FusedBlocksTest, ThePoolTakesEverySizeAndPadding) {
  for (const int64_t height : {8, 9}) {
    for (const PoolPadding padding : {PoolPadding(), PoolPadding{height % 2, 0}}) {
      ExpectToMatchTheReference(
          "GpuPooledNorm", {Images(height, 6), torch::randn(24), torch::randn(24)},
          [&](const Tensors& in) {
            return Both(BatchNormReluPool(in[0], NormOf(in[1], in[2]), {}, padding));
          });
    }
  }
}

TEST(FusedBlocksTest, LinearReluSumsTheGradientOfItsBias) {
  ExpectToMatchTheReference(
      "FusedLinearRelu", {torch::randn({301, 13}), torch::randn({40, 13}), torch::randn(40)},
      [](const Tensors& in) -> Tensors { return {LinearRelu(in[0], in[1], in[2])}; });
}

}  // namespace
}  // namespace trainmark
