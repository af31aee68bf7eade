#include <vector>

#include "common/device/fast_path.h"
#include "common/kernels/bias_relu/bias_relu.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "torch/autograd.h"

namespace trainmark {
namespace {

void ExpectToMatchTheReference(torch::Device device, torch::Dtype type, bool add, bool relu) {
  torch::manual_seed(1);
  const auto activations = [&] {
    return torch::randn({3, 37, 41, 48}).to(type).permute({0, 3, 1, 2});
  };
  const std::vector<torch::Tensor> inputs = {activations(), torch::randn(48), activations()};
  const torch::Tensor dy = activations();
  const auto results = [&](auto function, auto convert) {
    std::vector<torch::Tensor> leaves = inputs;
    for (torch::Tensor& leaf : leaves) leaf = convert(leaf).detach().requires_grad_();
    const torch::Tensor y =
        function(leaves[0].clone(), leaves[1], add ? leaves[2] : torch::Tensor(), relu);
    if (!add) leaves.pop_back();
    std::vector<torch::Tensor> all = torch::autograd::grad({y}, leaves, {convert(dy)});
    all.push_back(y);
    return all;
  };
  const auto actual = results(BiasAddRelu, [&](const torch::Tensor& x) { return x.to(device); });
  const auto exact =
      results(BiasAddReluReference, [](const torch::Tensor& x) { return x.to(torch::kDouble); });
  EXPECT_THAT(actual.back().grad_fn()->name(), testing::HasSubstr("FusedBias"));
  const double tolerance = type == torch::kFloat ? 16 * kFloatEpsilon : kBfloat16Epsilon / 2;
  for (size_t i = 0; i < exact.size(); ++i) {
    EXPECT_THAT(actual[i], TensorNear(exact[i], tolerance)) << i << type << add << relu;
  }
}

void ExpectEachFormToMatch(torch::Device device, torch::Dtype type) {
  for (const bool add : {false, true}) {
    for (const bool relu : {false, true}) ExpectToMatchTheReference(device, type, add, relu);
  }
}

TEST(BiasReluTest, TheGpuVersionMatchesTheReference) {
  for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
    ExpectEachFormToMatch(TestGpu(), type);
  }
}

TEST(BiasReluTest, TheCpuVersionMatchesTheReference) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] {
    ExpectEachFormToMatch(torch::kCPU, torch::kFloat);
    ExpectEachFormToMatch(torch::kCPU, torch::kBFloat16);
  });
}

}  // namespace
}  // namespace trainmark
