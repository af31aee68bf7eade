#include "common/kernels/moving_average/moving_average.h"

#include <vector>

#include "common/device/fast_path.h"
#include "common/testing/gpu.h"
#include "common/testing/instruction_sets.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// There are more tensors than one launch holds, among them the sizes at which the indexing changes.
void ExpectTheReferencesAverages(torch::Device device) {
  torch::manual_seed(1);
  std::vector<int64_t> sizes = {40'001, 1, 15, 255, 1024, 8191, 8192, 8193};
  while (sizes.size() < 70) sizes.push_back(3 * sizes.size());
  std::vector<AveragedTensor> actual, expected;
  for (const int64_t size : sizes) {
    const torch::Tensor value = 8 + torch::randn(size);
    const torch::Tensor average = 8 + torch::randn(size);
    expected.push_back({value.to(torch::kDouble), average.to(torch::kDouble)});
    actual.push_back({value.to(device), average.to(device)});
  }
  for (const bool apply : {true, false, true}) {
    const torch::Tensor gain = torch::full({}, 0.25);
    const torch::Tensor flag = torch::full({}, apply, torch::kBool);
    UpdateAverages(actual, gain.to(device), flag.to(device));
    if (apply) UpdateAveragesReference(expected, gain.to(torch::kDouble), flag);
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    EXPECT_THAT(actual[i].average, TensorNear(expected[i].average, 4 * kFloatEpsilon)) << i;
  }
}

TEST(MovingAverageTest, MatchesTheReferenceOnAGpu) { ExpectTheReferencesAverages(TestGpu()); }

TEST(MovingAverageTest, MatchesTheReferenceOnTheCpu) {
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([] { ExpectTheReferencesAverages(torch::kCPU); });
}

}  // namespace
}  // namespace trainmark
