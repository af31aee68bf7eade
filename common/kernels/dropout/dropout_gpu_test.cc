#include <cstdint>

#include "common/device/fast_path.h"
#include "common/kernels/dropout/dropout.h"
#include "common/testing/fast_path_matchers.h"

namespace trainmark {
namespace {

torch::Tensor Keys(int64_t seed, int64_t step, const torch::Tensor& samples, int64_t length) {
  return DropoutKeys(samples.new_full({}, seed), samples.new_full({}, step), samples, length);
}

TEST(KeyedDropoutTest, EveryVersionDropsTheSameValues) {
  const auto check = [](torch::Device device) {
    for (const torch::Dtype type : {torch::kFloat, torch::kBFloat16, torch::kHalf}) {
      const torch::Tensor x = torch::randn({3 * 23, 48}).to(type);
      const torch::Tensor samples = torch::tensor({5, 0, 9});
      EXPECT_TRUE(KeyedDropout(x.to(device), Keys(-3, 7, samples.to(device), 23), 0xF00DF00D, 0.3)
                      .cpu()
                      .equal(KeyedDropoutReference(x, Keys(-3, 7, samples, 23), 0xF00DF00D, 0.3)));
    }
  };
  check(TestGpu());
  ChooseKernels(KernelChoice::kAll);
  ForEachInstructionSet([&] { check(torch::kCPU); });
}

TEST(KeyedDropoutTest, MasksAreIndependentAndKeepTheMean) {
  const auto draw = [](int64_t seed, int64_t step, int64_t sample, uint32_t salt) {
    return KeyedDropout(torch::ones({256, 256}), Keys(seed, step, torch::tensor({sample}), 256),
                        salt, 0.2);
  };
  // The standard error of each mean below is at most 0.003.
  const torch::Tensor first = draw(1, 1, 1, 1);
  EXPECT_NEAR(first.mean().item<double>(), 1, 0.01);
  EXPECT_NEAR(first.eq(0).sum().item<double>() / first.numel(), 0.2, 0.01);
  for (const torch::Tensor& other :
       {draw(2, 1, 1, 1), draw(1 + (int64_t{1} << 40), 1, 1, 1), draw(1, 2, 1, 1), draw(1, 1, 2, 1),
        draw(1, 1, 1, 2), first.roll(1, 0), first.roll(1, 1)}) {
    EXPECT_NEAR((first * other).mean().item<double>(), 1, 0.015);
  }
}

TEST(KeyedDropoutTest, AKeyDependsOnNeitherTheBatchNorItsPadding) {
  const torch::Tensor batch = Keys(1, 2, torch::tensor({8, 3}), 16).view({2, 16});
  EXPECT_TRUE(Keys(1, 2, torch::tensor({3}), 10).equal(batch[1].slice(0, 0, 10)));
}

}  // namespace
}  // namespace trainmark
