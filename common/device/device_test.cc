#include "common/device/device.h"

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

}  // namespace
}  // namespace trainmark
