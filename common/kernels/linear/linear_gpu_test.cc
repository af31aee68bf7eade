#include "common/kernels/linear/linear.h"

#include "common/device/precision.h"
#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

// These values are exact in every precision, but their products' sums are not.
torch::Tensor Draw(c10::IntArrayRef shape) {
  return (32 * torch::randn(shape)).round().clamp(-127, 127) / 32;
}

TEST(GpuLinearTest, TheGradientsOfItsParametersAreNotRounded) {
  const torch::Device gpu = TestGpu();
  for (const Precision::Value precision : {Precision::fp32, Precision::bf16, Precision::fp16}) {
    for (const int outputs : {24, 13}) {
      const torch::Tensor x = Draw({301, 40}).to(gpu);
      const torch::Tensor weight = Draw({outputs, 40}).to(gpu).requires_grad_();
      const torch::Tensor bias = Draw({outputs}).to(gpu).requires_grad_();
      const torch::Tensor dy = Draw({301, outputs}).to(gpu);
      const torch::Tensor y = [&] {
        const Autocast autocast(precision, gpu);
        return FastLinear(x, {weight, weight.detach().to(ActivationType(precision))}, bias);
      }();
      y.backward(dy.to(y.dtype()));
      const torch::Tensor exact_dy = dy.to(torch::kCPU, torch::kDouble);
      EXPECT_THAT(y, TensorNear(torch::linear(x, weight, bias).to(torch::kCPU, torch::kDouble),
                                kBfloat16Epsilon));
      EXPECT_THAT(weight.grad(),
                  TensorNear(exact_dy.t().mm(x.to(exact_dy.options())), 32 * kFloatEpsilon));
      EXPECT_THAT(bias.grad(), TensorNear(exact_dy.sum(0), 32 * kFloatEpsilon));
    }
  }
}

TEST(GpuLinearTest, AddsUpWeightGradientsWithoutRoundingThem) {
  const torch::Device gpu = TestGpu();
  for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
    const torch::Tensor x = Draw({300, 40}).to(torch::kDouble);
    const torch::Tensor dy = Draw({300, 24}).to(torch::kDouble);
    torch::Tensor sum;
    for (const int first : {0, 100, 200})
      AddWeightGradient(dy.narrow(0, first, 100).to(gpu, type),
                        x.narrow(0, first, 100).to(gpu, type), sum);
    EXPECT_THAT(sum, TensorNear(dy.t().mm(x), 32 * kFloatEpsilon));
  }
}

}  // namespace
}  // namespace trainmark
