#include "common/lr/schedule.h"

#include <cmath>
#include <string>

#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

absl::StatusOr<Schedule> Make(const std::string& text, int64_t steps_per_epoch = 10) {
  ScheduleConfig config;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &config));
  return Schedule::Create(config, steps_per_epoch);
}

TEST(ScheduleTest, FollowsMlperfsResNetRecipe) {
  const Schedule schedule =
      *Make("epochs: 37 warmup_epochs: 2 peak_learning_rate: 10.5 end_learning_rate: 1e-4", 393);
  EXPECT_EQ(schedule.total_steps(), 14541);
  EXPECT_EQ(schedule.decay_steps(), 13756);
  EXPECT_EQ(schedule.RateAt(0), 0);
  EXPECT_DOUBLE_EQ(schedule.RateAt(393), 5.25);
  EXPECT_DOUBLE_EQ(schedule.RateAt(786), 10.5);
  EXPECT_DOUBLE_EQ(schedule.RateAt(786 + 6878), 1e-4 + (10.5 - 1e-4) / 4);
  EXPECT_DOUBLE_EQ(schedule.RateAt(1'000'000), 1e-4);
}

TEST(ScheduleTest, WithoutWarmUpStartsAtThePeak) {
  const Schedule cosine = *Make("steps: 99 peak_learning_rate: 2 decay: cosine");
  EXPECT_EQ(cosine.RateAt(0), 2);
  EXPECT_DOUBLE_EQ(cosine.RateAt(25), 1 + std::sqrt(0.5));
  EXPECT_EQ(Make("steps: 99 peak_learning_rate: 2 decay: constant")->RateAt(98), 2);
}

TEST(ScheduleTest, MayBeAllWarmUp) {
  EXPECT_DOUBLE_EQ(Make("steps: 4 warmup_steps: 4 peak_learning_rate: 1")->RateAt(3), 0.75);
}

TEST(ScheduleTest, RefusesImpossibleLengths) {
  EXPECT_THAT(Make("epochs: 0.01").status(), IsBadInputNaming("schedule.epochs"));
  EXPECT_THAT(Make("epochs: 1 warmup_epochs: 2").status(), IsBadInputNaming("warmup_epochs"));
}

}  // namespace
}  // namespace trainmark
