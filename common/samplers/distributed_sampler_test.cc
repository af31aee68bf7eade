#include "common/samplers/distributed_sampler.h"

#include <memory>
#include <vector>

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

}  // namespace
}  // namespace trainmark
