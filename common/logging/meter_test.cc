#include "common/logging/meter.h"

#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(MeterTest, TheWindowForgetsAndTheGlobalMeanWeighs) {
  Meter meter(4);
  meter.Add(100, 4);
  for (const double value : {8, 1, 2, 5}) meter.Add(value);
  for (int reading = 0; reading < 2; ++reading) {
    EXPECT_EQ(meter.Median(), 3.5);
    EXPECT_EQ(meter.Max(), 8);
    EXPECT_EQ(meter.GlobalMean(), 52);
  }
}

TEST(MeterTest, AnEmptyOneHasNoData) {
  const Meter meter;
  EXPECT_FALSE(meter.Median() || meter.Max() || meter.GlobalMean());
}

TEST(MeterTest, MergingSumsTheWeightsAndDoesNotAverageMeans) {
  Meter one, other;
  one.Add(1, 1);
  other.Add(5, 3);
  one.Merge(Meter::Parse(other.Serialize()));
  one.Merge(Meter::Parse(Meter().Serialize()));
  EXPECT_EQ(one.GlobalMean(), 4);
  EXPECT_EQ(one.Median(), 3);
  EXPECT_EQ(one.Max(), 5);
}

}  // namespace
}  // namespace trainmark
