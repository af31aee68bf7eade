#include "common/kernels/adagrad/adagrad.h"

#include <cmath>
#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// More tensors than one launch holds, among them the sizes at which the indexing changes. Every
// third is trained by SGD.
std::vector<AdagradTensors> MakeTensors(const torch::TensorOptions& options) {
  torch::manual_seed(1);
  std::vector<int64_t> sizes = {100'001, 0, 1, 15, 255, 1024, 8191, 8192, 8193};
  while (sizes.size() < 150) sizes.push_back(37 * sizes.size());
  std::vector<AdagradTensors> tensors;
  for (const int64_t size : sizes) {
    const auto random = [&] { return torch::randn(size).to(options); };
    tensors.push_back({random(), tensors.size() % 3 == 2 ? torch::Tensor() : random().square()});
    tensors.back().weight.mutable_grad() = random();
  }
  return tensors;
}

AdagradStep Step(bool apply, const torch::TensorOptions& options) {
  return {torch::full({}, 0.5, options), torch::full({}, 0.125, options),
          torch::full({}, apply, options.dtype(torch::kBool)), 1e-3};
}

void ExpectNear(const std::vector<AdagradTensors>& actual,
                const std::vector<AdagradTensors>& expected, double error) {
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_THAT(actual[i].weight, TensorNear(expected[i].weight, error)) << i;
    if (!actual[i].squares.defined()) continue;
    EXPECT_THAT(actual[i].squares, TensorNear(expected[i].squares, error)) << i;
  }
}

void ExpectTheReferencesUpdate(torch::Device device) {
  const std::vector<AdagradTensors> actual = MakeTensors(device);
  const std::vector<AdagradTensors> expected = MakeTensors(torch::kDouble);
  ApplyAdagrad(actual, Step(/*apply=*/true, device));
  ApplyAdagradReference(expected, Step(/*apply=*/true, torch::kDouble));
  ExpectNear(actual, expected, 8 * kFloatEpsilon);

  const std::vector<AdagradTensors> skipped = MakeTensors(device);
  for (const AdagradTensors& tensor : skipped) tensor.weight.grad().fill_(NAN);
  ApplyAdagrad(skipped, Step(/*apply=*/false, device));
  ExpectNear(skipped, MakeTensors(device), 0);
}

TEST(AdagradTest, MatchesTheReferenceOnAGpu) { ExpectTheReferencesUpdate(TestGpu()); }

TEST(AdagradTest, MatchesTheReferenceOnTheCpu) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] { ExpectTheReferencesUpdate(torch::kCPU); });
}

}  // namespace
}  // namespace trainmark
