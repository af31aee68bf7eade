#include "workloads/dlrm/kernels/update.h"

#include <cmath>
#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

// More tensors than one launch holds, among them the sizes at which the indexing changes. Every
// third is trained by SGD.
std::vector<Trained> Tensors(const torch::TensorOptions& options) {
  torch::manual_seed(1);
  std::vector<int64_t> sizes = {100'001, 0, 1, 15, 255, 1024, 8191, 8192, 8193};
  while (sizes.size() < 150) sizes.push_back(37 * sizes.size());
  std::vector<Trained> tensors;
  for (const int64_t size : sizes) {
    const auto random = [&] { return torch::randn(size).to(options); };
    tensors.push_back({random(), tensors.size() % 3 == 2 ? torch::Tensor() : random().square()});
    tensors.back().weight.mutable_grad() = random();
  }
  return tensors;
}

UpdateStep Step(bool apply, const torch::TensorOptions& options) {
  return {torch::full({}, 0.5, options), torch::full({}, 0.125, options),
          torch::full({}, apply, options.dtype(torch::kBool)), 1e-3};
}

void ExpectNear(const std::vector<Trained>& actual, const std::vector<Trained>& expected,
                double error) {
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_THAT(actual[i].weight, TensorNear(expected[i].weight, error)) << i;
    if (!actual[i].squares.defined()) continue;
    EXPECT_THAT(actual[i].squares, TensorNear(expected[i].squares, error)) << i;
  }
}

void ExpectTheReferencesUpdate(torch::Device device) {
  const std::vector<Trained> actual = Tensors(device);
  const std::vector<Trained> expected = Tensors(torch::kDouble);
  UpdateDense(actual, Step(/*apply=*/true, device));
  UpdateDenseReference(expected, Step(/*apply=*/true, torch::kDouble));
  ExpectNear(actual, expected, 8 * kFloatEpsilon);

  const std::vector<Trained> skipped = Tensors(device);
  for (const Trained& tensor : skipped) tensor.weight.grad().fill_(NAN);
  UpdateDense(skipped, Step(/*apply=*/false, device));
  ExpectNear(skipped, Tensors(device), 0);
}

TEST(DenseUpdateTest, MatchesTheReferenceOnAGpu) { ExpectTheReferencesUpdate(TestGpu()); }

TEST(DenseUpdateTest, MatchesTheReferenceOnTheCpu) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] { ExpectTheReferencesUpdate(torch::kCPU); });
}

}  // namespace
}  // namespace trainmark::dlrm
