#include "common/device/fast_path.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const FastPath kOnGpus({.name = "on_gpus", .on_gpu = true});
const FastPath kOnBoth({.name = "on_both", .on_cpu = FastPath::OnCpu::kByDefault, .on_gpu = true});
const FastPath kUntimed({.name = "untimed", .on_cpu = FastPath::OnCpu::kOnRequest});

TEST(FastPathTest, AutoMeansWhatHasQualifiedOnAGpuAndTheDefaultsOnACpu) {
  FastPathsConfig config;
  ChooseKernels(KernelChoice::kAuto, config);
  EXPECT_THAT(FastPathsInUse(torch::kCUDA), IsEmpty());
  config.add_qualified("on_gpus");
  ChooseKernels(KernelChoice::kAuto, config);
  EXPECT_THAT(FastPathsInUse(torch::kCUDA), ElementsAre("on_gpus"));
  EXPECT_THAT(FastPathsInUse(torch::kCPU), ElementsAre("on_both"));
  config.set_emulate_gpu(true);
  ChooseKernels(KernelChoice::kAuto, config);
  EXPECT_THAT(FastPathsInUse(torch::kCPU), ElementsAre("on_gpus"));
}

TEST(FastPathTest, ExceptionsOutrankTheChoiceButCannotAddAPath) {
  FastPathsConfig config;
  for (const char* name : {"on_gpus", "untimed", "on_both"}) config.add_on(name);
  config.add_off("on_both");
  ChooseKernels(KernelChoice::kReference, config);
  EXPECT_THAT(FastPathsInUse(torch::kCPU), ElementsAre("untimed"));
  EXPECT_THAT(FastPathsInUse(torch::kCUDA), ElementsAre("on_gpus"));
}

TEST(FastPathTest, ACallThatIsNotFasterOnACpuTakesThePathOnlyOnRequest) {
  ChooseKernels(KernelChoice::kAuto);
  EXPECT_FALSE(kOnBoth.IsOn(torch::kCPU, /*faster_on_cpu=*/false));
  ChooseKernels(KernelChoice::kAll);
  EXPECT_TRUE(kOnBoth.IsOn(torch::kCPU, /*faster_on_cpu=*/false));
}

}  // namespace
}  // namespace trainmark
