#include "common/distributed/launch/launch.h"

#include <unistd.h>

#include <csignal>

#include "absl/strings/str_cat.h"
#include "common/testing/status_matchers.h"
#include "common/testing/temporary_folder.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

TEST(LaunchTest, StartsEachRankOnce) {
  const TemporaryFolder folder;
  const auto main = [&](const Rank& rank) {
    folder.Write(absl::StrCat(rank.shard().rank, "-of-", rank.shard().world_size), "");
    return 0;
  };
  ASSERT_THAT(Launch(3, main), IsOkAndHolds(0));
  for (const char* name : {"0-of-3", "1-of-3", "2-of-3"}) EXPECT_TRUE(Exists(folder.path() / name));
}

TEST(LaunchTest, TheFirstFailureDecidesTheExitCode) {
  const TemporaryFolder folder;
  const auto main = [&](const Rank& rank) {
    if (rank.shard().rank == 1) {
      rank.ClaimFailure(2);
      folder.Write("claimed", "");
      return 2;
    }
    while (!Exists(folder.path() / "claimed")) usleep(1000);
    if (rank.ClaimFailure(1)) folder.Write("claimed twice", "");
    return 1;
  };
  EXPECT_THAT(Launch(2, main), IsOkAndHolds(2));
  EXPECT_FALSE(Exists(folder.path() / "claimed twice"));
}

TEST(LaunchTest, ADeadRankIsNamedAndAStuckOneIsEnded) {
  const auto main = [](const Rank& rank) {
    return rank.shard().rank == 1 ? raise(SIGKILL) : pause();
  };
  EXPECT_THAT(Launch(2, main),
              IsError(absl::StatusCode::kAborted, testing::HasSubstr("rank 1 died of signal 9")));
}

TEST(LaunchTest, ARankThatFailsAndThenHangsStillEndsTheJob) {
  const auto main = [](const Rank& rank) {
    if (rank.shard().rank == 1) rank.ClaimFailure(7);
    return pause();
  };
  EXPECT_THAT(Launch(2, main), IsOkAndHolds(7));
}

}  // namespace
}  // namespace trainmark
