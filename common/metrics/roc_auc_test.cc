#include "common/metrics/roc_auc.h"

#include <cmath>

#include "absl/strings/match.h"
#include "common/testing/oracle.h"
#include "common/testing/ranks.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(RocAucTest, EqualsScikitLearnHoweverTheRanksShareTheSamples) {
  const TensorFile oracle = RunOracle();
  ASSERT_EQ(oracle.tensors.size(), 30);
  for (const int ranks : {1, 3}) {
    OnRanks(ranks, [&](Communicator& communicator) {
      for (const auto& [name, expected] : oracle.tensors) {
        if (absl::StrContains(name, '/')) continue;
        const auto scores = oracle.tensors.at(name + "/scores").split(15'000);
        const auto labels = oracle.tensors.at(name + "/labels").split(15'000);
        RocAuc auc;
        for (size_t i = 0; i < scores.size(); ++i) {
          // The third rank gets nothing.
          if (i % 2 % ranks == communicator.shard().rank) auc.Add(scores[i], labels[i]);
        }
        EXPECT_THAT(auc.Compute(communicator),
                    IsOkAndHolds(testing::DoubleNear(expected.item<double>(), 1e-12)))
            << name;
      }
    });
  }
}

TEST(RocAucTest, InfinitiesHaveTheirPlaceAndNanHasNone) {
  OnRanks(1, [](Communicator& communicator) {
    RocAuc auc;
    auc.Add(torch::tensor({INFINITY, INFINITY, -INFINITY}), torch::tensor({1, 0, 0}));
    EXPECT_THAT(auc.Compute(communicator), IsOkAndHolds(0.75));
    auc.Add(torch::tensor({NAN}), torch::tensor({1}));
    EXPECT_THAT(auc.Compute(communicator),
                IsError(absl::StatusCode::kOutOfRange, testing::HasSubstr("1 scores are NaN")));
  });
}

TEST(RocAucTest, OneClassAloneIsNamed) {
  OnRanks(2, [](Communicator& communicator) {
    RocAuc auc;
    auc.Add(torch::arange(3), torch::zeros(3));
    EXPECT_THAT(auc.Compute(communicator), IsBadInputNaming("0 samples are positive and 6"));
  });
}

TEST(RocAucTest, EqualsACountOfPairsOfRandomScoresWithTies) {
  OnRanks(2, [](Communicator& communicator) {
    for (int trial = 0; trial < 40; ++trial) {
      torch::manual_seed(trial);
      const int64_t samples = 2 + 5 * trial;
      const torch::Tensor scores = torch::randint(1 + trial, {samples}).to(torch::kFloat);
      const torch::Tensor labels = torch::randperm(samples) <= trial * trial % (samples - 1);
      const torch::Tensor leads =
          scores.masked_select(labels).unsqueeze(1) - scores.masked_select(~labels);
      const double expected = (leads.sign().mean(torch::kDouble).item<double>() + 1) / 2;
      RocAuc auc;
      const int rank = communicator.shard().rank;
      auc.Add(scores.slice(0, rank, samples, 2), labels.slice(0, rank, samples, 2));
      EXPECT_THAT(auc.Compute(communicator), IsOkAndHolds(testing::DoubleNear(expected, 1e-12)))
          << trial;
    }
  });
}

}  // namespace
}  // namespace trainmark
