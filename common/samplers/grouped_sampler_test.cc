#include "common/samplers/grouped_sampler.h"

#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using ::testing::ElementsAre;
using Ids = std::vector<int64_t>;

// Groups of 66, 33 and 1.
std::vector<int> Groups() {
  std::vector<int> groups(100);
  for (int i = 0; i < 99; ++i) groups[i] = i % 3 == 0 ? -5 : 7;
  return groups;
}

// Returns the global batches of an epoch, each joined from the slices of all ranks.
std::vector<Ids> Epoch(int64_t epoch, int ranks, LastBatch last, uint64_t seed = 1) {
  std::vector<Ids> batches;
  for (int rank = 0; rank < ranks; ++rank) {
    const DistributedSampler sampler = DistributedGroupedSampler(
        std::make_shared<RandomSampler>(100, seed), Groups(), 12, {rank, ranks}, last);
    batches.resize(sampler.steps_per_epoch());
    for (int64_t step = epoch * batches.size(); Ids& batch : batches) {
      for (const int64_t sample : sampler.BatchAt(step++).samples) batch.push_back(sample);
    }
  }
  return batches;
}

TEST(GroupedSamplerTest, KeepsTheOrderAsFarAsItCanAndFillsFromTheGroupsStart) {
  const GroupedSampler sampler(std::make_shared<SequentialSampler>(6), {0, 1, 1, 1, 0, 2}, 2,
                               LastBatch::kFill);
  Ids order(sampler.size());
  for (int i = 0; i < order.size(); ++i) order[i] = sampler.SampleAt(0, i);
  EXPECT_THAT(order, ElementsAre(0, 4, 1, 2, 3, 1, 5, 5));
}

TEST(GroupedSamplerTest, EachTrainingBatchIsFullAndFromOneGroup) {
  const std::vector<Ids> batches = Epoch(0, 3, LastBatch::kFill);
  EXPECT_EQ(batches.size(), 6 + 3 + 1);
  std::set<int64_t> seen;
  for (const Ids& batch : batches) {
    ASSERT_EQ(batch.size(), 12);
    for (const int64_t sample : batch) EXPECT_EQ(Groups()[sample], Groups()[batch[0]]);
    seen.insert(batch.begin(), batch.end());
  }
  EXPECT_EQ(seen.size(), 100);
}

TEST(GroupedSamplerTest, EvaluationHasEachSampleOnce) {
  std::multiset<int64_t> seen;
  for (const Ids& batch : Epoch(0, 4, LastBatch::kShort)) seen.insert(batch.begin(), batch.end());
  EXPECT_EQ(seen.size(), 100);
  for (int sample = 0; sample < 100; ++sample) EXPECT_EQ(seen.count(sample), 1);
}

TEST(GroupedSamplerTest, TheOrderFollowsSeedAndEpochButNotTheRanks) {
  const std::vector<Ids> batches = Epoch(5, 1, LastBatch::kFill);
  EXPECT_EQ(batches, Epoch(5, 6, LastBatch::kFill));
  EXPECT_NE(batches, Epoch(6, 1, LastBatch::kFill));
  EXPECT_NE(batches, Epoch(5, 1, LastBatch::kFill, /*seed=*/2));
}

}  // namespace
}  // namespace trainmark
