#include "common/train/run/target.h"

#include <cmath>
#include <string>
#include <vector>

#include "common/config/text_format.h"
#include "common/testing/status_matchers.h"
#include "common/train/run/run.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

using testing::ElementsAre;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_THAT(ParseTextProto(text, "test", UnknownKeys::kRefuse, message), IsOk());
  return message;
}

std::vector<int64_t> FirstFour(const std::string& cadence) {
  std::vector<int64_t> steps(4);
  int64_t step = 0;
  for (int64_t& next : steps)
    next = step = NextEvaluation(Parse<EvaluationConfig>(cadence), 10, step);
  return steps;
}

TEST(CadenceTest, CountsEpochsPartsOfEpochsOrSteps) {
  EXPECT_THAT(FirstFour(""), ElementsAre(10, 20, 30, 40));
  EXPECT_THAT(FirstFour("every_epochs: 4 first_epoch: 1"), ElementsAre(10, 50, 90, 130));
  EXPECT_THAT(FirstFour("every_epochs: 0.25"), ElementsAre(3, 5, 8, 10));
  EXPECT_THAT(FirstFour("every_epochs: 0.01"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(FirstFour("every_steps: 7"), ElementsAre(7, 14, 21, 28));
  EXPECT_THAT(FirstFour("every_steps: 7 skipped: 2"), ElementsAre(21, 28, 35, 42));
  EXPECT_THAT(FirstFour("every_epochs: 4 first_epoch: 1 skipped: 1"),
              ElementsAre(50, 90, 130, 170));
}

TEST(CadenceTest, RoundingDownGivesTheIntervalOfDcnv2) {
  const auto cadence = Parse<EvaluationConfig>("every_epochs: 0.05 round_down: true");
  EXPECT_EQ(RoundCadence(cadence, 4'195'197'692, 55'296).every_steps(), 3793);
  EXPECT_EQ(RoundCadence(cadence, 599, 10).every_steps(), 2);
  EXPECT_EQ(RoundCadence(cadence, 600, 10).every_steps(), 3);
}

TEST(TargetTest, AllThresholdsMustHoldAtOnce) {
  auto target = Parse<TargetConfig>(
      "enabled: true metric: 'score' at_least: 0.5 also { metric: 'loss' at_most: 2 }");
  EXPECT_EQ(Describe(target), "score >= 0.5 and loss <= 2");
  EXPECT_TRUE(IsMet(target, {{"score", 0.5}, {"loss", 2}}));
  EXPECT_FALSE(IsMet(target, {{"score", 0.4}, {"loss", 2}}));
  EXPECT_FALSE(IsMet(target, {{"score", 0.9}, {"loss", 3}}));
  EXPECT_FALSE(IsMet(target, {{"score", 0.9}, {"loss", NAN}}));
  EXPECT_THAT(Validate(target, {{"score", "lass"}}), IsBadInputNaming("'loss'"));
  target.set_enabled(false);
  EXPECT_FALSE(IsMet(target, {{"score", 0.5}, {"loss", 2}}));
}

}  // namespace
}  // namespace trainmark
