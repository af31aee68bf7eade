#include "common/metrics/merge.h"

#include "common/testing/ranks.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(MergeTest, WeighsTheRanksAndLeavesTheirMetersAlone) {
  OnRanks(3, [](Communicator& communicator) {
    const int rank = communicator.shard().rank;
    Meters own = {{"empty", Meter()}};
    own["loss"].Add(rank, rank + 1);
    if (rank == 2) own["rare"].Add(7);
    for (int again = 0; again < 2; ++again) {
      const Meters merged = MergeOverRanks(own, communicator);
      EXPECT_EQ(merged.at("loss").GlobalMean(), (0 * 1 + 1 * 2 + 2 * 3) / 6.0);
      EXPECT_EQ(merged.at("loss").Median(), 1);
      EXPECT_EQ(merged.at("loss").Max(), 2);
      EXPECT_EQ(merged.at("rare").Max(), 7);
      EXPECT_FALSE(merged.at("empty").GlobalMean());
    }
  });
}

}  // namespace
}  // namespace trainmark
