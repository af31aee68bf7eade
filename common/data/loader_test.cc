#include "common/data/loader.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "absl/time/clock.h"
#include "common/base/random.h"
#include "common/base/status.h"
#include "common/data/dataset.h"
#include "common/samplers/distributed_sampler.h"
#include "common/samplers/sampler.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

constexpr int64_t kSize = 60;
constexpr int64_t kStepsPerEpoch = 15;

class Numbers final : public Dataset {
 public:
  explicit Numbers(int64_t broken = -1) : broken_(broken) {}

  int64_t size() const override { return kSize; }
  std::string Fingerprint() const override { return "numbers"; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override {
    if (std::ranges::count(ids.samples, broken_) > 0) return BadInput("sample %d", broken_);
    return Batch{.ids = torch::tensor(ids.samples)};
  }

 private:
  int64_t broken_;
};

DistributedSampler InFours(std::shared_ptr<const Sampler> order) {
  return DistributedSampler(std::move(order), 4, {}, LastBatch::kFill);
}

std::vector<int64_t> Epoch(uint64_t seed, int64_t epoch, int threads) {
  const Numbers numbers;
  Loader loader(numbers, InFours(std::make_shared<RandomSampler>(kSize, seed)),
                {epoch * kStepsPerEpoch, (epoch + 1) * kStepsPerEpoch, threads});
  std::vector<int64_t> seen;
  while (!loader.done()) {
    const torch::Tensor ids = loader.Next()->ids;
    seen.insert(seen.end(), ids.data_ptr<int64_t>(), ids.data_ptr<int64_t>() + ids.size(0));
  }
  return seen;
}

TEST(LoaderTest, TheOrderDependsOnSeedAndEpochButNotOnThreads) {
  const std::vector<int64_t> first = Epoch(1, 0, 1);
  std::vector<int64_t> all(kSize);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(first, testing::UnorderedElementsAreArray(all));
  EXPECT_EQ(Epoch(1, 0, 8), first);
  EXPECT_NE(Epoch(1, 1, 1), first);
  EXPECT_NE(Epoch(2, 0, 1), first);
}

TEST(LoaderTest, AnErrorComesAtItsStepAndTheLoaderCanBeLeftEarly) {
  const Numbers numbers(/*broken=*/9);
  Loader loader(numbers, InFours(std::make_shared<SequentialSampler>(kSize)), {0, 1000, 8});
  EXPECT_THAT(loader.Next(), IsOk());
  EXPECT_THAT(loader.Next(), IsOk());
  EXPECT_THAT(loader.Next(), IsBadInputNaming("sample 9"));
}

// Takes its time over each sample, and fails or throws for some.
class Unreliable final : public Dataset {
 public:
  int64_t size() const override { return 1000; }
  std::string Fingerprint() const override { return "unreliable"; }
  absl::StatusOr<Batch> Load(const BatchIds& ids) const override {
    const int64_t id = ids.samples[0];
    ++begun;
    absl::SleepFor(absl::Microseconds(id * id % 300));
    ++ended;
    if (id % 7 == 3) return BadInput("sample %d", id);
    if (id % 7 == 5) throw std::runtime_error(absl::StrCat("sample ", id));
    return Batch{.ids = torch::tensor(ids.samples)};
  }

  mutable std::atomic<int> begun = 0;
  mutable std::atomic<int> ended = 0;
};

TEST(LoaderTest, ManyThreadsKeepOrderAndBoundsThroughFailuresAndEarlyStops) {
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    RandomStream random(RandomKey(1, "stress"), trial, 0);
    const int first = random.Below(100), steps = random.Below(60), taken = random.Below(steps + 1);
    const int threads = 1 + random.Below(48), prefetch = random.Below(4);
    const Unreliable dataset;
    const DistributedSampler order(std::make_shared<SequentialSampler>(dataset.size()), 1, {},
                                   LastBatch::kFill);
    {
      Loader loader(dataset, order, {first, first + steps, threads, prefetch});
      for (int id = first; id < first + taken; ++id) {
        const absl::StatusOr<Batch> batch = loader.Next();
        ASSERT_EQ(batch.ok(), id % 7 != 3 && id % 7 != 5);
        ASSERT_EQ(batch.ok() ? absl::StrCat("sample ", batch->ids.item<int64_t>())
                             : std::string(batch.status().message()),
                  absl::StrCat("sample ", id));
      }
      ASSERT_EQ(loader.done(), taken == steps);
    }
    ASSERT_EQ(dataset.begun, dataset.ended);
    ASSERT_LE(dataset.begun, std::min(steps, taken + threads + prefetch));
  }
}

}  // namespace
}  // namespace trainmark
