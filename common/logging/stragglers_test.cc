#include "common/logging/stragglers.h"

#include <cmath>
#include <vector>

#include "common/base/random.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

TEST(StragglersTest, OfTwoRanksEachIsTheOthersPeer) {
  const std::vector<Rounds> ranks = {{{1, 3, 1}}, {{1, 4, 0}}};
  EXPECT_THAT(ExcessOverPeers(ranks, &StepSplit::compute),
              ElementsAre(ElementsAre(DoubleEq(-0.2)), ElementsAre(DoubleEq(0.25))));
  EXPECT_THAT(ExcessOverPeers(ranks, &StepSplit::input),
              ElementsAre(ElementsAre(0), ElementsAre(0)));
}

TEST(StragglersTest, ThePeersMedianLeavesTheRankItselfOut) {
  RandomStream random(RandomKey(1, "times"), 0, 0);
  for (int count = 2; count < 40; ++count) {
    std::vector<Rounds> ranks(count);
    for (Rounds& rank : ranks) rank = {{.compute = 1.0 + random.Below(5)}};
    const auto excess = ExcessOverPeers(ranks, &StepSplit::compute);
    for (int rank = 0; rank < count; ++rank) {
      std::vector<double> others;
      for (int other = 0; other < count; ++other) {
        if (other != rank) others.push_back(ranks[other][0].compute);
      }
      EXPECT_NEAR(excess[rank][0], ranks[rank][0].compute / Median(others) - 1, 1e-12);
    }
  }
}

TEST(StragglersTest, UncertaintyComesFromNoiseAndNotFromASlowRank) {
  const std::vector<double> steady(4, 0.25);
  const double up = std::expm1(0.3);
  const double down = std::expm1(-0.3);
  const std::vector<double> noisy = {up, down, up, down};
  EXPECT_NEAR(MedianStandardError(std::vector{steady, noisy, steady}), 0, 1e-12);
  EXPECT_NEAR(MedianStandardError(std::vector{noisy, noisy, steady}), 0.3 / std::sqrt(3), 1e-12);
}

TEST(StragglersTest, ALagLastsIfItIsLargeAndSteady) {
  EXPECT_TRUE(Lag::Of(std::vector{0.2, 0.06, 0.3, -0.5, 0.2}).IsPersistent(0.1));
  EXPECT_FALSE(Lag::Of(std::vector{0.09, 0.09, 0.09, 0.09, 9.0}).IsPersistent(0.1));
  EXPECT_FALSE(Lag::Of(std::vector{0.9, 0.9, 0.9, 0.0, 0.0}).IsPersistent(0.1));
}

TEST(StragglersTest, TakingTurnsAtBeingSlowIsNoLag) {
  std::vector<double> excess(20, 1.0);
  for (size_t i = 0; i < excess.size(); i += 2) excess[i] = -0.5;
  EXPECT_NEAR(Lag::Of(excess).typical(), 0, 1e-12);
}

}  // namespace
}  // namespace trainmark
