#include <set>
#include <string>
#include <vector>

#include "common/health/card_health.h"
#include "common/health/contention.h"
#include "common/health/link_schedule.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> Cluster(int hosts, int ranks_each) {
  std::vector<std::string> names(hosts * ranks_each);
  for (size_t rank = 0; rank < names.size(); ++rank)
    names[rank] = std::to_string(rank / ranks_each);
  return names;
}

// Returns the pairs of all rounds, and expects that none repeats and that no round uses a rank
// twice.
std::set<RankPair> DistinctPairs(const std::vector<LinkRound>& rounds) {
  std::set<RankPair> pairs;
  for (const LinkRound& round : rounds) {
    std::set<int> busy;
    for (const auto& [a, b] : round) {
      EXPECT_TRUE(a < b && busy.insert(a).second && busy.insert(b).second);
      EXPECT_TRUE(pairs.emplace(a, b).second);
    }
  }
  return pairs;
}

TEST(LinkScheduleTest, SmallClustersTestEveryPair) {
  for (int hosts = 1; hosts <= 9; ++hosts) {
    for (int each = 1; each <= 5; ++each) {
      EXPECT_EQ(DistinctPairs(ScheduleLinks(Cluster(hosts, each), 31)).size(),
                hosts * each * (each - 1) / 2 + each * hosts * (hosts - 1) / 2);
    }
  }
}

TEST(LinkScheduleTest, LargeClustersKeepEveryRankBusyForFewRounds) {
  const std::vector<LinkRound> rounds = ScheduleLinks(Cluster(512, 8), 31);
  EXPECT_EQ(rounds.size(), 7 + 31);
  EXPECT_EQ(DistinctPairs(rounds).size(), rounds.size() * 4096 / 2);
}

TEST(LinkScheduleTest, PackingDropsWhatDoesNotFit) {
  const std::vector<RankPair> pairs = {{0, 1}, {0, 2}, {0, 3}, {2, 3}};
  EXPECT_THAT(PackIntoRounds(pairs, 2), ElementsAre(LinkRound{{0, 1}, {2, 3}}, LinkRound{{0, 2}}));
}

TEST(ContentionTest, OnlyWaitingForOtherWorkCounts) {
  const CpuTimes halved = {.own = 10, .waiting = 10, .busy = 20};
  EXPECT_EQ(SlowdownByOthers(halved, 0), 1);
  EXPECT_EQ(SlowdownByOthers(halved, /*colleagues_seconds=*/10), 0);
  EXPECT_EQ(SlowdownByOthers({.own = 10, .waiting = 0, .busy = 500}, 0), 0);
  EXPECT_EQ(SlowdownByOthers({.own = 10, .busy = 10, .stolen = 5}, 0), 0.5);
}

CardHealth Reading(double degrees, double watts, double joules) {
  CardHealth reading;
  reading[Gauge::kTemperature] = degrees;
  reading[Gauge::kPower] = watts;
  reading[Gauge::kEnergy] = joules;
  return reading;
}

TEST(CardHealthTest, ReadingsAreCombinedAndCountersGoOnAfterARestart) {
  HealthAccumulator accumulator;
  accumulator.Add(Reading(80, 100, 5000));
  accumulator.Add({});
  accumulator.Add(Reading(60, 300, 5400));
  EXPECT_EQ(accumulator.health().ToJson(), Reading(80, 200, 400).ToJson());
  accumulator.Restart();
  accumulator.Add(Reading(50, 10, 5410));
  EXPECT_EQ(accumulator.health().ToJson(), Reading(50, 10, 10).ToJson());
}

TEST(CardHealthTest, WhatIsUnknownIsNoFault) {
  CardHealth health;
  health[Gauge::kPcieMaxWidth] = 16;
  EXPECT_THAT(Faults(health), IsEmpty());
  EXPECT_THAT(Throttling(health), IsEmpty());
  health.xids = {13, 79};
  EXPECT_THAT(Faults(health), ElementsAre("reported Xid 79"));
}

}  // namespace
}  // namespace trainmark
