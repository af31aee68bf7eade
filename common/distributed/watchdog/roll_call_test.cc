#include "common/distributed/watchdog/roll_call.h"

#include <numeric>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

std::string Fault(const std::vector<RankReport>& reports) {
  std::string lines;
  for (const RankReport& report : reports) lines += FormatReport(report);
  return DescribeFault(ParseReports(lines), std::vector<std::string>{"a", "b", "c"});
}

TEST(RollCallTest, ASilentRankIsAtFault) {
  EXPECT_EQ(Fault({{2, 7, 30, "training", "all-reduce"}, {0, 7, 29, "training", ""}}),
            "no answer from rank 1 on b (dead, frozen or cut off); rank 2 waited in all-reduce at "
            "step 7, training");
}

TEST(RollCallTest, ARankThatWaitsIsNotBlamedForBeingBehind) {
  EXPECT_EQ(Fault({{0, 7, 31, "", "barrier"},
                   {1, 7, 29, "evaluating", "broadcast"},
                   {2, 7, 29, "waiting for input", ""}}),
            "rank 2 on c got stuck at step 7, waiting for input; rank 1 waited in broadcast at "
            "step 7, evaluating");
}

TEST(RollCallTest, IfAllWaitNoRankIsBlamed) {
  EXPECT_EQ(Fault({{0, 0, 2, "", "gather"}, {1, 0, 1, "", "barrier"}, {2, 0, 1, "", "barrier"}}),
            "every rank waits, so suspect the network or a device: ranks 1 on b, 2 on c in barrier "
            "before any step");
}

TEST(RollCallTest, ProgramsAreToldTheSameRanks) {
  const std::vector<RankReport> reports = {{0, 7, 31, "", "barrier"}, {1, 7, 29, "training", ""}};
  EXPECT_THAT(RanksAtFault(reports, 4), testing::ElementsAre(2, 3));
  EXPECT_THAT(RanksAtFault(reports, 2), testing::ElementsAre(1));
  EXPECT_THAT(RanksAtFault(std::span(reports).first(1), 1), testing::IsEmpty());
  std::vector<RankReport> on_gpus = {{0, 7, 9, "computing", ""}, {1, 7, 9, "computing", ""}};
  EXPECT_THAT(RanksAtFault(on_gpus, 2), testing::IsEmpty());
  ++on_gpus[0].step;
  EXPECT_THAT(RanksAtFault(on_gpus, 2), testing::ElementsAre(1));
}

TEST(RollCallTest, ALongListIsCutShort) {
  std::vector<int> ranks(100);
  std::iota(ranks.begin(), ranks.end(), 0);
  EXPECT_THAT(ListRanks(ranks), testing::EndsWith("14, 15 and 84 more"));
}

}  // namespace
}  // namespace trainmark
