#include "common/logging/goodput.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// The first attempt saves step 10, and dies at 60 s. The second dies before it has saved anything.
std::string ThreeAttempts() {
  std::string timeline;
  for (const Stretch& stretch :
       std::initializer_list<Stretch>{{Stretch::kDowntime, 1'000},
                                      {Stretch::kStartup, 5'000},
                                      {Stretch::kAlive, 6'000},
                                      {Stretch::kSteps, 25'000, 10, 2'000},
                                      {Stretch::kEvaluation, 30'000, 10},
                                      {Stretch::kSaving, 33'000, 10},
                                      {Stretch::kSteps, 53'000, 20, 2'000},
                                      {Stretch::kAlive, 60'000},
                                      {Stretch::kDowntime, 70'000},
                                      {Stretch::kStartup, 74'000, 10},
                                      {Stretch::kAlive, 75'000},
                                      {Stretch::kDowntime, 77'000},
                                      {Stretch::kStartup, 81'000, 10},
                                      {Stretch::kSteps, 101'000, 20, 1'000}}) {
    timeline += FormatStretch(stretch) + "damaged\n";
  }
  return timeline;
}

TEST(GoodputTest, EverySecondOfEveryAttemptHasOnePlace) {
  const Goodput goodput = ComputeGoodput(ThreeAttempts(), /*last_step=*/20);
  EXPECT_THAT(goodput, testing::FieldsAre(
                           /*attempts=*/3, /*kept_steps=*/37, /*startup=*/12, /*input=*/3,
                           /*evaluation=*/5, /*saving=*/3, /*lost_steps=*/28, /*downtime=*/12));
  EXPECT_EQ(goodput.share(), 0.37);
}

TEST(GoodputTest, StepsAfterTheWeightsThatARunEndsWithAreLost) {
  const Goodput goodput = ComputeGoodput(ThreeAttempts(), /*last_step=*/10);
  EXPECT_EQ(goodput.kept_steps, 18);
  EXPECT_EQ(goodput.wall(), 100);
}

}  // namespace
}  // namespace trainmark
