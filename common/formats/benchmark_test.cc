#include "common/formats/benchmark.h"

#include "common/formats/json.h"
#include "common/formats/workload_description.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

// The limit makes a round trip through a WorkloadDescription, as it does on its way to `trainmark`.
bool Allows(const Limit& limit, const Json& value, int batch = 16) {
  WorkloadDescription description;
  description.benchmarks.emplace_back().limits = {limit};
  const Benchmark benchmark = WorkloadDescription::Parse(description.ToJsonText())->benchmarks[0];
  return LimitViolations(benchmark, {{"x", value}, {"opt", "sgd"}, {"global_batch_size", batch}})
      .empty();
}

TEST(LimitTest, EachTestTakesOnlyItsValues) {
  EXPECT_TRUE(Allows({"x", Limit::kEquals, 0}, 0.0));
  EXPECT_FALSE(Allows({"x", Limit::kEquals, 0}, nullptr));
  EXPECT_TRUE(Allows({"x", Limit::kMultipleOf, 0.02}, 0.06));
  EXPECT_FALSE(Allows({"x", Limit::kMultipleOf, 0.02}, 0.01));
  EXPECT_FALSE(Allows({"x", Limit::kMultipleOf, 0.02}, "0.06"));
  EXPECT_TRUE(Allows({"x", Limit::kMultipleOrFractionOf, 0.02}, 0.01));
  EXPECT_FALSE(Allows({"x", Limit::kMultipleOrFractionOf, 0.02}, 0.03));
  EXPECT_TRUE(Allows({"x", Limit::kPowerOfTwoTimes, 1e-4}, 2.5e-5));
  EXPECT_FALSE(Allows({"x", Limit::kPowerOfTwoTimes, 1e-4}, 3e-4));
  const Limit drops = {"x", Limit::kSamplesAreMultipleOf, Json::array({96, 128})};
  EXPECT_TRUE(Allows(drops, Json::array({60, 80})));
  EXPECT_FALSE(Allows(drops, Json::array({60, 88})));
}

TEST(LimitTest, ItAppliesOnlyUnderItsConditions) {
  EXPECT_FALSE(Allows({"x", Limit::kEquals, 1, {{"opt", "sgd"}}}, 2));
  EXPECT_TRUE(Allows({"x", Limit::kEquals, 1, {{"opt", "lars"}}}, 2));
  const Limit limit = {.key = "x", .value = 1, .least_batch = 16, .below_batch = 32};
  for (const int batch : {15, 16, 31, 32})
    EXPECT_EQ(Allows(limit, 2, batch), batch == 15 || batch == 32);
}

}  // namespace
}  // namespace trainmark
