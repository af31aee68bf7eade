#include "common/samplers/sampler.h"

#include <algorithm>
#include <array>
#include <vector>

#include "gtest/gtest.h"

namespace trainmark {
namespace {

std::vector<int64_t> Order(const Sampler& sampler, int64_t epoch) {
  std::vector<int64_t> order(sampler.size());
  for (int64_t i = 0; i < sampler.size(); ++i) order[i] = sampler.SampleAt(epoch, i);
  return order;
}

TEST(RandomSamplerTest, VisitsEverySampleOnce) {
  for (const int64_t size : {1, 2, 3, 63, 64, 65, 1000, 4097}) {
    std::vector<int64_t> order = Order(RandomSampler(size, 5), 3);
    std::ranges::sort(order);
    EXPECT_EQ(order, Order(SequentialSampler(size), 3));
  }
}

TEST(RandomSamplerTest, TheOrderDependsOnSeedAndEpochApart) {
  const std::vector<int64_t> order = Order(RandomSampler(100, 1), 2);
  EXPECT_EQ(order, Order(RandomSampler(100, 1), 2));
  EXPECT_NE(order, Order(RandomSampler(100, 1), 3));
  EXPECT_NE(order, Order(RandomSampler(100, 2), 2));
  EXPECT_NE(order, Order(RandomSampler(100, 2), 1));
}

TEST(RandomSamplerTest, EveryOpeningPairIsEquallyLikely) {
  constexpr int kSize = 5;
  constexpr double kExpected = 500;
  const RandomSampler sampler(kSize, 9);
  std::array<std::array<int, kSize>, kSize> counts = {};
  for (int epoch = 0; epoch < kExpected * kSize * (kSize - 1); ++epoch) {
    ++counts[sampler.SampleAt(epoch, 0)][sampler.SampleAt(epoch, 1)];
  }
  double chi_square = 0;
  for (int a = 0; a < kSize; ++a) {
    for (int b = 0; b < kSize; ++b) {
      if (a != b) chi_square += (counts[a][b] - kExpected) * (counts[a][b] - kExpected) / kExpected;
    }
  }
  EXPECT_LT(chi_square, 43.8);  // The 99.9th percentile at 19 degrees of freedom.
}

TEST(RandomSamplerTest, NeedsNoMemoryForBillionsOfSamples) {
  const RandomSampler sampler(4'000'000'000'000, 1);
  const int64_t sample = sampler.SampleAt(0, sampler.size() - 1);
  EXPECT_TRUE(sample >= 0 && sample < sampler.size());
}

}  // namespace
}  // namespace trainmark
