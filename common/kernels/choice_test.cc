#include "common/kernels/choice.h"

#include "common/kernels/choice.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;

TEST(ChoiceTest, ExceptionsOutrankTheChoiceButCannotAddAPath) {
  FastPathsConfig exceptions;
  exceptions.add_on(FastPathsConfig::graph);
  exceptions.add_on(FastPathsConfig::convolution);
  exceptions.add_on(FastPathsConfig::momentum);
  exceptions.add_off(FastPathsConfig::momentum);
  ChooseKernels(KernelChoice::kReference, exceptions);
  EXPECT_THAT(FastPathsInUse(c10::kCPU), ElementsAre("convolution"));
  EXPECT_THAT(FastPathsInUse(c10::kCUDA), ElementsAre("graph"));
}

TEST(ChoiceTest, AnEmulatedGpuTakesThePathsOfARealOne) {
  FastPathsConfig exceptions;
  exceptions.set_emulate_gpu(true);
  for (const KernelChoice choice : {KernelChoice::kProven, KernelChoice::kAll}) {
    ChooseKernels(choice, exceptions);
    EXPECT_EQ(FastPathsInUse(c10::kCPU), FastPathsInUse(c10::kCUDA));
  }
}

TEST(ChoiceTest, ACallThatIsNotProvenTakesThePathOnlyOnRequest) {
  ChooseKernels(KernelChoice::kProven);
  EXPECT_TRUE(UseFast(Kernel::kBatchNorm, c10::kCPU));
  EXPECT_FALSE(UseFast(Kernel::kBatchNorm, c10::kCPU, /*proven_here=*/false));
  ChooseKernels(KernelChoice::kAll);
  EXPECT_TRUE(UseFast(Kernel::kBatchNorm, c10::kCPU, /*proven_here=*/false));
}

}  // namespace
}  // namespace trainmark
