#include <cmath>
#include <cstdint>

#include "common/device/precision.h"
#include "common/kernels/fp8/cast.h"
#include "common/kernels/fp8/fp8_linear.h"
#include "common/testing/fast_path_matchers.h"

namespace trainmark {
namespace {

bool HaveSameBytes(const torch::Tensor& a, const torch::Tensor& b) {
  return a.cpu().view(torch::kByte).equal(b.view(torch::kByte));
}

// The magnitudes span both formats' subnormal numbers, and neither size fills its last tile.
TEST(CastToFp8Test, GivesTheBytesOfLibTorchsConversion) {
  const torch::Tensor wide = torch::randn({75, 80}) * torch::exp2(-34 * torch::rand({75, 80}));
  for (const torch::Dtype type : {torch::kFloat8_e4m3fn, torch::kFloat8_e5m2}) {
    for (const torch::Tensor& x :
         {wide, wide.to(torch::kBFloat16), torch::zeros({1, 16}),
          torch::arange(449 * 16).view({449, 16}).remainder(449).to(torch::kFloat)}) {
      const Fp8Cast cast = {.type = type, .wants_transposed = true};
      const Fp8Matrix actual = CastToFp8(x.to(TestGpu()), cast);
      const Fp8Matrix expected = CastToFp8Reference(x, cast);
      EXPECT_TRUE(HaveSameBytes(actual.values, expected.values));
      EXPECT_TRUE(HaveSameBytes(actual.transposed, expected.transposed));
      EXPECT_EQ(actual.scale.item<float>(), expected.scale.item<float>());
    }
  }
}

TEST(CastToFp8Test, AnOverflowOrANanIsNotHidden) {
  for (const float bad : {INFINITY, NAN}) {
    const torch::Tensor x = torch::ones({3, 16});
    x[1][2] = bad;
    const Fp8Matrix cast = CastToFp8(x.to(TestGpu()), {.type = torch::kFloat8_e4m3fn});
    EXPECT_FALSE(std::isfinite((cast.values.to(torch::kFloat) * cast.scale)[1][2].item<float>()));
  }
}

// The model rounds each operand to its FP8 type under the same scale, and multiplies in fp64.
TEST(Fp8LinearTest, ItsThreeProductsMatchAModelOfTheScaling) {
  if (!CheckDeviceTrainsIn(Precision::fp8, TestGpu()).ok()) GTEST_SKIP() << "the card has no FP8";
  const auto rounded = [](const torch::Tensor& tensor, torch::Dtype type, float limit) {
    const torch::Tensor x = tensor.detach().cpu().to(torch::kFloat);
    const float factor = limit / x.abs().max().item<float>();
    return (x * factor).to(type).to(torch::kDouble) / factor;
  };
  const torch::Tensor input =
      torch::randn({75, 48}).to(TestGpu(), torch::kBFloat16).requires_grad_();
  const torch::Tensor weight = (0.02 * torch::randn({80, 48})).to(TestGpu()).requires_grad_();
  const torch::Tensor bias = (0.1 * torch::randn(80)).to(TestGpu()).requires_grad_();
  const torch::Tensor upstream = (1e-6 * torch::randn({75, 80})).to(TestGpu(), torch::kBFloat16);
  const torch::Tensor output = [&] {
    const Autocast autocast(Precision::fp8, TestGpu());
    return Fp8Linear(input, weight, bias);
  }();
  output.backward(upstream);

  const torch::Tensor x = rounded(input, torch::kFloat8_e4m3fn, 448);
  const torch::Tensor w = rounded(weight, torch::kFloat8_e4m3fn, 448);
  const torch::Tensor dy = rounded(upstream, torch::kFloat8_e5m2, 57344);
  EXPECT_THAT(output, TensorNear(x.mm(w.t()) + bias.detach().cpu(), kBfloat16Epsilon));
  EXPECT_THAT(input.grad(), TensorNear(dy.mm(w), kBfloat16Epsilon));
  // Tensor cores keep about 14 bits while they sum FP8 products.
  EXPECT_THAT(weight.grad(), TensorNear(dy.t().mm(x), 1e-3));
  EXPECT_THAT(bias.grad(), TensorNear(upstream.cpu().to(torch::kDouble).sum(0), 1e-5));
}

}  // namespace
}  // namespace trainmark
