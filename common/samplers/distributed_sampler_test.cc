#include "common/samplers/distributed_sampler.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "common/base/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;

std::vector<int64_t> GlobalBatch(const std::shared_ptr<const Sampler>& order, int64_t batch_size,
                                 int ranks, LastBatch last_batch, int64_t step) {
  std::vector<int64_t> samples;
  for (int rank = 0; rank < ranks; ++rank) {
    const BatchIds ids =
        DistributedSampler(order, batch_size, {rank, ranks}, last_batch).BatchAt(step);
    samples.insert(samples.end(), ids.samples.begin(), ids.samples.end());
  }
  return samples;
}

TEST(DistributedSamplerTest, AStepSeesTheSameSamplesOnAnyNumberOfRanks) {
  const auto order = std::make_shared<RandomSampler>(50, 1);
  for (int step = 0; step < 12; ++step) {
    for (const int ranks : {2, 3, 12}) {
      EXPECT_EQ(GlobalBatch(order, 12, ranks, LastBatch::kFill, step),
                GlobalBatch(order, 12, 1, LastBatch::kFill, step));
    }
  }
}

TEST(DistributedSamplerTest, TheLastBatchIsFilledOrShort) {
  const auto order = std::make_shared<SequentialSampler>(5);
  EXPECT_THAT(GlobalBatch(order, 4, 2, LastBatch::kFill, 1), ElementsAre(4, 0, 1, 2));
  EXPECT_THAT(GlobalBatch(order, 4, 2, LastBatch::kShort, 1), ElementsAre(4));
  EXPECT_THAT(GlobalBatch(order, 8, 8, LastBatch::kShort, 0), ElementsAre(0, 1, 2, 3, 4));
}

TEST(DistributedSamplerTest, StepsRunOnIntoTheNextEpoch) {
  const DistributedSampler sampler(std::make_shared<RandomSampler>(20, 1), 8, {}, LastBatch::kFill);
  EXPECT_EQ(sampler.steps_per_epoch(), 3);
  EXPECT_EQ(sampler.BatchAt(2).epoch, 0);
  EXPECT_EQ(sampler.BatchAt(3).epoch, 1);
  EXPECT_NE(sampler.BatchAt(3).samples, sampler.BatchAt(0).samples);
}

TEST(DistributedSamplerTest, AtAnySizeAnEpochHasEachSampleAndFillingOnlyAddsToIt) {
  for (int trial = 0; trial < 300; ++trial) {
    SCOPED_TRACE(trial);
    RandomStream random(RandomKey(1, "sizes"), trial, 0);
    const int ranks = 1 + random.Below(9);
    const int64_t size = 1 + random.Below(200), batch_size = ranks * (1 + random.Below(12));
    const auto order = std::make_shared<RandomSampler>(size, trial);
    const int64_t steps = (size + batch_size - 1) / batch_size;
    std::vector<int64_t> seen;
    for (int64_t step = trial * steps; step < (trial + 1) * steps; ++step) {
      const auto exact = GlobalBatch(order, batch_size, ranks, LastBatch::kShort, step);
      const auto full = GlobalBatch(order, batch_size, 1, LastBatch::kFill, step);
      ASSERT_EQ(full.size(), batch_size);
      ASSERT_TRUE(std::equal(exact.begin(), exact.end(), full.begin()));
      seen.insert(seen.end(), exact.begin(), exact.end());
    }
    std::vector<int64_t> all(size);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::sort(seen);
    ASSERT_EQ(seen, all);
  }
}

}  // namespace
}  // namespace trainmark
