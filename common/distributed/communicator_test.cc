#include "common/distributed/communicator.h"

#include <string>

#include "common/base/status.h"
#include "common/testing/ranks.h"
#include "common/testing/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark {
namespace {

class CommunicatorTest : public testing::TestWithParam<int> {};

TEST_P(CommunicatorTest, SumsCountsExactly) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    constexpr int64_t kBeyondDoubles = (int64_t{1} << 53) + 1;
    const torch::Tensor count = torch::tensor({kBeyondDoubles});
    communicator.Sum(count);
    EXPECT_EQ(count.item<int64_t>(), GetParam() * kBeyondDoubles);
  });
}

TEST_P(CommunicatorTest, GathersTextOfAnyLength) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    const auto all = communicator.Gather(std::string(communicator.shard().rank, 'x'));
    ASSERT_EQ(all.size(), GetParam());
    for (int rank = 0; rank < GetParam(); ++rank) EXPECT_EQ(all[rank], std::string(rank, 'x'));
  });
}

TEST_P(CommunicatorTest, SharesTheLeadersError) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    absl::StatusOr<std::string> result = "fine";
    if (communicator.is_leader()) result = BadInput("no such folder");
    EXPECT_THAT(communicator.ShareFromLeader(result), IsBadInputNaming("no such folder"));
  });
}

INSTANTIATE_TEST_SUITE_P(Ranks, CommunicatorTest, testing::Values(1, 3));

}  // namespace
}  // namespace trainmark
