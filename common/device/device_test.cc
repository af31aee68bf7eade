#include "common/device/device.h"

#include <utility>

#include "common/device/precision.h"
#include "common/testing/status_matchers.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(DeviceTest, ARankTakesTheGpuOfItsLocalIdAmongThoseThatItSees) {
  EXPECT_THAT(ChooseGpu(8, {5, 8}, GpuSharing::kMayBeAssigned), IsOkAndHolds(5));
  EXPECT_THAT(ChooseGpu(1, {5, 8}, GpuSharing::kMayBeAssigned), IsOkAndHolds(0));
  EXPECT_THAT(ChooseGpu(2, {5, 8}, GpuSharing::kAllowed), IsOkAndHolds(1));
  EXPECT_THAT(ChooseGpu(4, {5, 8}, GpuSharing::kMayBeAssigned), IsBadInputNaming("there are 4"));
  EXPECT_THAT(ChooseGpu(1, {0, 2}, GpuSharing::kOneEach), IsBadInputNaming("2 ranks"));
}

TEST(AutocastTest, ScopesNest) {
  const torch::Tensor weight = torch::ones({2, 2}, torch::requires_grad());
  const auto type = [&] { return torch::linear(weight, weight).scalar_type(); };
  {
    const Autocast outer(Precision::bf16, torch::kCPU);
    EXPECT_EQ(type(), torch::kBFloat16);
    for (const auto& [precision, expected] :
         {std::pair(Precision::fp32, torch::kFloat), std::pair(Precision::fp16, torch::kHalf)}) {
      const Autocast inner(precision, torch::kCPU);
      EXPECT_EQ(type(), expected);
    }
    EXPECT_EQ(type(), torch::kBFloat16);
  }
  EXPECT_EQ(type(), torch::kFloat);
}

}  // namespace
}  // namespace trainmark
