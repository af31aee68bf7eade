#include "workloads/video/eval/frechet.h"

#include <string>

#include "common/testing/oracle.h"
#include "common/testing/ranks.h"
#include "gtest/gtest.h"

namespace trainmark::video {
namespace {

FeatureMoments Merged(const torch::Tensor& features, Communicator& communicator) {
  FeatureMoments moments(features.size(1));
  const Shard shard = communicator.shard();
  for (const torch::Tensor& batch : features.chunk(shard.world_size)[shard.rank].split(16)) {
    moments.Add(batch);
  }
  moments.Merge(communicator);
  return moments;
}

TEST(FrechetTest, MatchesSciPyOnOneRankAndOnTwo) {
  const auto given = RunOracle().tensors;
  for (const int ranks : {1, 2}) {
    OnRanks(ranks, [&](Communicator& communicator) {
      for (const std::string set : {"many", "few"}) {
        const FeatureMoments a = Merged(given.at(set + "/a"), communicator);
        const FeatureMoments b = Merged(given.at(set + "/b"), communicator);
        EXPECT_EQ(a.count(), given.at(set + "/a").size(0));
        EXPECT_NEAR(FrechetDistance(a, b), given.at(set + "/distance").item<double>(), 1e-6) << set;
        EXPECT_NEAR(FrechetDistance(a, a), 0, 1e-6) << set;
      }
    });
  }
}

}  // namespace
}  // namespace trainmark::video
