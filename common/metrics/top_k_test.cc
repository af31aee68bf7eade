#include "common/metrics/top_k.h"

#include <cmath>

#include "common/distributed/collectives/communicator.h"
#include "common/testing/ranks.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;

TEST(TopKAccuracyTest, CountsOverUnevenAndEmptyShards) {
  OnRanks(3, [](Communicator& communicator) {
    const torch::Tensor scores = torch::tensor({3.0, 2.0, 1.0}).expand({3, 3});
    TopKAccuracy accuracy({1, 2, 5}, torch::kCPU);
    if (communicator.shard().rank == 0) accuracy.Add(scores, torch::tensor({1, 2, 2}));
    if (communicator.shard().rank == 1) accuracy.Add(scores.slice(0, 0, 1), torch::tensor({0}));
    EXPECT_THAT(accuracy.Compute(communicator), ElementsAre(0.25, 0.5, 1));
    EXPECT_THAT(accuracy.Compute(communicator), ElementsAre(0.25, 0.5, 1));
  });
}

TEST(TopKAccuracyTest, AModelThatSaysNothingEarnsNothing) {
  OnRanks(1, [](Communicator& communicator) {
    TopKAccuracy tied({1, 2}, torch::kCPU);
    tied.Add(torch::zeros({4, 4}), torch::arange(4));
    EXPECT_THAT(tied.Compute(communicator), ElementsAre(0.25, 0.5));
    TopKAccuracy diverged({1, 5}, torch::kCPU);
    diverged.Add(torch::full({4, 4}, NAN), torch::arange(4));
    EXPECT_THAT(diverged.Compute(communicator), ElementsAre(0, 0));
  });
}

TEST(TopKAccuracyTest, EqualsAStableSortOfRandomScoresWithTies) {
  OnRanks(2, [](Communicator& communicator) {
    for (int trial = 0; trial < 40; ++trial) {
      torch::manual_seed(trial);
      const int64_t samples = 1 + 3 * trial, classes = 1 + trial % 7, k = 1 + trial % 4;
      const torch::Tensor scores = torch::randint(3, {samples, classes}).to(torch::kFloat);
      const torch::Tensor labels = torch::randint(classes, {samples}, torch::kLong);
      const torch::Tensor best =
          scores.argsort(/*stable=*/true, 1, /*descending=*/true).slice(1, 0, k);
      const auto right = (best == labels.unsqueeze(1)).sum().item<double>();
      TopKAccuracy accuracy({k}, torch::kCPU);
      const int rank = communicator.shard().rank;
      accuracy.Add(scores.slice(0, rank, samples, 2), labels.slice(0, rank, samples, 2));
      EXPECT_THAT(accuracy.Compute(communicator), ElementsAre(right / samples)) << trial;
    }
  });
}

}  // namespace
}  // namespace trainmark
