#include "common/lr/schedule.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "common/base/random.h"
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

TEST(ScheduleTest, FollowsDlrmsFormAtEveryStep) {
  constexpr double kW = 10, kS = 25, kD = 20, kEnd = 0.05;
  for (const int k : {0, 1, 3}) {
    const Schedule schedule = *Make(absl::StrFormat(
        "steps: 60 peak_learning_rate: 24 count_from: 1 warmup_steps: 10 warmup_exponent: %d "
        "decay_start_step: 25 decay_steps: 20 power: 2 end_factor: 0.05 end_is_floor: true",
        k));
    for (int t = 1; t <= 60; ++t) {
      const double factor = t <= kW        ? 1 - (kW - t) / (kW * (1 << k))
                            : t <= kS      ? 1
                            : t <= kS + kD ? std::max(std::pow((kS + kD - t) / kD, 2), kEnd)
                                           : kEnd;
      EXPECT_NEAR(schedule.RateAt(t - 1), 24 * factor, 1e-13) << t;
    }
  }
}

TEST(ScheduleTest, DropsAtItsStepsAfterAWarmUpFromAFactor) {
  const Schedule schedule = *Make(
      "steps: 90 peak_learning_rate: 8 warmup_steps: 4 warmup_factor: 0.25 decay: step "
      "drop_steps: 80 drop_epochs: 6 drop_factor: 0.5");
  for (const auto& [step, rate] : {std::pair{0, 2}, {2, 5}, {4, 8}, {59, 8}, {60, 4}, {80, 2}}) {
    EXPECT_EQ(schedule.RateAt(step), rate) << step;
  }
}

TEST(ScheduleTest, ADecayOfNoStepsFallsToTheEndAndOneBeyondTheScheduleNeverStarts) {
  const Schedule sudden =
      *Make("steps: 9 peak_learning_rate: 2 decay_start_step: 5 decay_steps: 0 end_factor: 0.25");
  EXPECT_EQ(sudden.RateAt(4), 2);
  EXPECT_EQ(sudden.RateAt(5), 0.5);
  EXPECT_EQ(Make("steps: 9 peak_learning_rate: 2 decay_start_step: 50")->RateAt(8), 2);
}

TEST(ScheduleTest, RefusesPartsThatOverlapAndNegativeRates) {
  EXPECT_THAT(Make("warmup_steps: 5 decay_start_step: 4"), IsBadInputNaming("decay_start_step"));
  EXPECT_THAT(Make("warmup_steps: 5 decay: step drop_steps: 4"), IsBadInputNaming("at step 4"));
  EXPECT_THAT(Make("decay: step"), IsBadInputNaming("drop_steps"));
  EXPECT_THAT(Make("drop_steps: 4"), IsBadInputNaming("decay=step"));
  EXPECT_THAT(Make("warmup_steps: 5 warmup_exponent: -1"), IsBadInputNaming("negative"));
  EXPECT_THAT(Make("end_factor: -1"), IsBadInputNaming("negative"));
}

TEST(ScheduleTest, RefusesImpossibleLengths) {
  EXPECT_THAT(Make("epochs: 0.01").status(), IsBadInputNaming("schedule.epochs"));
  EXPECT_THAT(Make("epochs: 1 warmup_epochs: 2").status(), IsBadInputNaming("warmup_epochs"));
}

TEST(ScheduleTest, AnyScheduleRisesToItsPeakAndThenNeverRises) {
  for (int trial = 0; trial < 1000; ++trial) {
    RandomStream random(RandomKey(1, "schedules"), trial, 0);
    ScheduleConfig config;
    config.set_steps(1 + random.Below(100));
    config.set_warmup_steps(random.Below(config.steps()));
    config.set_warmup_factor(random.Uniform());
    config.set_peak_learning_rate(random.Uniform(0.01, 10));
    config.set_end_factor(random.Uniform());
    config.set_end_is_floor(random.Chance(0.5));
    config.set_power(random.Uniform(0, 3));
    config.set_decay(
        static_cast<ScheduleConfig::Decay>(random.Below(ScheduleConfig::Decay_ARRAYSIZE)));
    if (random.Chance(0.5)) config.set_decay_steps(1 + random.Below(100));
    if (config.decay() == ScheduleConfig::step) {
      config.add_drop_steps(config.warmup_steps() + 1 + random.Below(100));
    }
    SCOPED_TRACE(config.ShortDebugString());
    const Schedule schedule = Schedule::Create(config, 1).value();
    ASSERT_DOUBLE_EQ(schedule.RateAt(config.warmup_steps()), config.peak_learning_rate());
    for (int64_t step = 0; step < config.steps(); ++step) {
      const double rise = schedule.RateAt(step + 1) - schedule.RateAt(step);
      ASSERT_GE(step < config.warmup_steps() ? rise : -rise, 0) << step;
      ASSERT_GE(schedule.RateAt(step), 0) << step;
    }
  }
}

}  // namespace
}  // namespace trainmark
