#include <cmath>
#include <vector>

#include "common/kernels/momentum/momentum.h"
#include "common/testing/gpu.h"
#include "common/testing/tensor_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// More tensors than one launch holds, among them the sizes at which the indexing changes.
std::vector<MomentumSlot> Slots(const torch::TensorOptions& options) {
  torch::manual_seed(1);
  std::vector<int64_t> sizes = {2'400'001, 0, 1, 255, 1024, 8191, 8192, 8193};
  while (sizes.size() < 150) sizes.push_back(37 * sizes.size());
  std::vector<MomentumSlot> slots;
  for (const int64_t size : sizes) {
    const auto random = [&] { return torch::randn(size).to(options); };
    const bool matrix = slots.size() % 3 != 2;
    slots.push_back({random(), random(), random(), matrix ? 0.01 : 0, matrix});
  }
  slots[9].weight.zero_();
  slots[10].gradient.zero_();
  return slots;
}

MomentumStep Step(bool lars, bool apply, const torch::TensorOptions& options) {
  return {.lars = lars,
          .momentum = 0.875,
          .trust = 0.25,
          .epsilon = 1e-3,
          .rate = torch::full({}, 0.5, options),
          .gradient_scale = torch::full({}, 0.125, options),
          .apply = torch::full({}, apply, options.dtype(torch::kBool))};
}

// The parameter is whether the update is LARS.
class GpuMomentumTest : public testing::TestWithParam<bool> {};

TEST_P(GpuMomentumTest, MatchesTheReference) {
  const torch::Device device = TestGpu();
  const std::vector<MomentumSlot> actual = Slots(device);
  const std::vector<MomentumSlot> expected = Slots(torch::kDouble);
  for (int step = 0; step < 2; ++step) {
    ApplyMomentum(actual, Step(GetParam(), /*apply=*/true, device));
    ApplyMomentumReference(expected, Step(GetParam(), /*apply=*/true, torch::kDouble));
    // An update may leave the gradients scaled.
    for (size_t i = 0; i < actual.size(); ++i) expected[i].gradient.copy_(actual[i].gradient);
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_THAT(actual[i].weight, TensorNear(expected[i].weight, 8 * kFloatEpsilon)) << i;
    EXPECT_THAT(actual[i].velocity, TensorNear(expected[i].velocity, 8 * kFloatEpsilon)) << i;
  }
}

TEST_P(GpuMomentumTest, ASkippedStepChangesNothing) {
  const torch::Device device = TestGpu();
  const std::vector<MomentumSlot> before = Slots(device);
  const std::vector<MomentumSlot> after = Slots(device);
  for (const MomentumSlot& slot : after) slot.gradient.fill_(NAN);
  ApplyMomentum(after, Step(GetParam(), /*apply=*/false, device));
  for (size_t i = 0; i < after.size(); ++i) {
    EXPECT_THAT(after[i].weight, TensorEq(before[i].weight)) << i;
    EXPECT_THAT(after[i].velocity, TensorEq(before[i].velocity)) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuMomentumTest, testing::Bool());

}  // namespace
}  // namespace trainmark
