#include "workloads/video/kernels/adaptive_norm.h"

#include <vector>

#include "common/device/fast_path.h"
#include "common/device/precision.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

struct Case {
  int64_t tokens;
  int64_t width;
  bool gated;
  bool uses_sum;
};

// The outputs, and then the gradients of x, shift, scale, and any branch and gate.
template <typename Function, typename Convert>
std::vector<torch::Tensor> Results(const Case& one, Function function, Convert convert) {
  torch::manual_seed(1);
  // These values are exactly representable in every precision.
  const auto draw = [&](c10::IntArrayRef shape, double mean = 0) {
    return convert((32 * torch::randn(shape)).round().clamp(-127, 127) / 32 + mean);
  };
  const std::vector<int64_t> all = {3, one.tokens, one.width};
  std::vector<torch::Tensor> in = {draw(all, 50), draw({3, one.width}), draw({3, one.width})};
  if (one.gated) in.insert(in.end(), {draw(all), draw({3, one.width})});
  for (torch::Tensor& leaf : in) leaf.requires_grad_();
  const Modulated out =
      function(one.gated ? Residual{in[0], in[3], in[4]} : Residual{in[0]}, in[1], in[2]);
  torch::Tensor loss = (out.tokens * draw(all)).sum();
  if (one.uses_sum) loss = loss + (out.sum * draw(all)).sum();
  std::vector<torch::Tensor> results = torch::autograd::grad({loss}, in);
  results.insert(results.begin(), {out.tokens, out.sum});
  return results;
}

void ExpectToMatchTheReference(torch::Device device, Precision::Value precision, double tolerance) {
  const auto fast = [&](const Residual& x, const torch::Tensor& shift, const torch::Tensor& scale) {
    const Autocast autocast(precision, device);
    return AddAndModulate(x, shift, scale);
  };
  for (const Case& one : {Case{196, 384, true, true}, Case{33, 1152, true, false},
                          Case{1, 16, false, false}, Case{17, 2064, false, true}}) {
    const auto actual = Results(one, fast, [&](const torch::Tensor& x) { return x.to(device); });
    const auto exact = Results(one, AddAndModulateReference,
                               [](const torch::Tensor& x) { return x.to(torch::kDouble); });
    EXPECT_THAT(actual[0].grad_fn()->name(), testing::HasSubstr("FusedNorm"));
    for (size_t i = 0; i < exact.size(); ++i) {
      EXPECT_THAT(actual[i], TensorNear(exact[i], tolerance)) << one.width << " " << i;
    }
  }
}

// The mean is 50 standard deviations from zero, so its rounding error is 50 times as large.
constexpr double kFloatBound = 50 * kFloatEpsilon;

TEST(AdaptiveNormTest, TheGpuVersionMatchesTheReference) {
  ExpectToMatchTheReference(TestGpu(), Precision::fp32, kFloatBound);
  ExpectToMatchTheReference(TestGpu(), Precision::bf16, kBfloat16Epsilon / 2);
  ExpectToMatchTheReference(TestGpu(), Precision::fp16, kHalfEpsilon / 2);
}

TEST(AdaptiveNormTest, TheCpuVersionMatchesTheReference) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] {
    ExpectToMatchTheReference(torch::kCPU, Precision::fp32, kFloatBound);
    ExpectToMatchTheReference(torch::kCPU, Precision::bf16, kBfloat16Epsilon / 2);
  });
}

}  // namespace
}  // namespace trainmark::video
