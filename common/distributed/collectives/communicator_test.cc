#include "common/distributed/collectives/communicator.h"

#include <numeric>
#include <string>
#include <thread>

#include "common/base/status.h"
#include "common/distributed/collectives/agreement.h"
#include "common/testing/ranks.h"
#include "common/testing/status_matchers.h"
#include "common/testing/tensor_matchers.h"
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

TEST_P(CommunicatorTest, GathersRowsOfAnyCount) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    const auto rows = [](int rank) { return torch::full({rank, 2}, rank); };
    std::vector<torch::Tensor> expected(GetParam());
    for (int rank = 0; rank < GetParam(); ++rank) expected[rank] = rows(rank);
    EXPECT_TRUE(communicator.GatherRows(rows(communicator.shard().rank)).equal(cat(expected)));
    EXPECT_EQ(communicator.GatherRows(rows(0)).size(0), 0);
  });
}

TEST_P(CommunicatorTest, AllToAllTakesUnevenAndEmptyParts) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    // Each rank sends as many copies of its number as the receiver's number says.
    const auto [own, ranks] = communicator.shard();
    std::vector<int64_t> counts(ranks);
    std::iota(counts.begin(), counts.end(), 0);
    const torch::Tensor received = torch::empty(own * ranks, torch::kBFloat16);
    communicator.AllToAll(torch::full(ranks * (ranks - 1) / 2, own, torch::kBFloat16), counts,
                          received, std::vector<int64_t>(ranks, own));
    EXPECT_THAT(received, TensorEq(torch::arange(ranks).repeat_interleave(own)));
  });
}

TEST(SubgroupTest, EachGroupHasItsOwnRanksAndSums) {
  OnRanks(4, [](Communicator& world) {
    const int rank = world.shard().rank;
    const auto group = world.Subgroup("parity", {rank % 2, rank % 2 + 2});
    EXPECT_THAT(group->shard(), testing::FieldsAre(rank / 2, 2));
    const torch::Tensor in_group = torch::tensor({rank});
    const torch::Tensor in_world = torch::tensor({rank});
    const PendingCollective of_world = world.StartSum(in_world);
    group->Sum(in_group);
    world.Wait(of_world);
    EXPECT_EQ(in_group.item<int>(), rank % 2 == 0 ? 2 : 4);
    EXPECT_EQ(in_world.item<int>(), 6);
  });
}

// If waiting for the first sum also waited for the second, the ranks would wait for each other.
TEST(HandleTest, WaitingForOneCollectiveLeavesTheOthersRunning) {
  OnRanks(2, [](Communicator& world) {
    const auto side = world.ForAnotherThread("side");
    const torch::Tensor first = torch::ones(1);
    const torch::Tensor second = torch::ones(1);
    const PendingCollective of_first = world.StartSum(first);
    if (!world.is_leader()) side->Barrier();
    const PendingCollective of_second = world.StartSum(second);
    world.Wait(of_first);
    if (world.is_leader()) side->Barrier();
    world.Wait(of_second);
    EXPECT_EQ((first + second).item<int>(), 4);
  });
}

TEST_P(CommunicatorTest, OtherCollectivesMayComeWithinAMax) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    const PendingMax pending =
        communicator.StartMax({communicator.shard().rank, -communicator.shard().rank});
    communicator.Barrier();
    EXPECT_THAT(communicator.Max({7}), testing::ElementsAre(7));
    EXPECT_THAT(communicator.Wait(pending), testing::ElementsAre(GetParam() - 1, 0));
  });
}

TEST_P(CommunicatorTest, AnotherThreadHasAnOrderOfItsOwn) {
  OnRanks(GetParam(), [](Communicator& communicator) {
    const std::unique_ptr<Communicator> other = communicator.ForAnotherThread("other");
    const auto repeat = [](Communicator* group, const std::string& text) {
      for (int i = 0; i < 50; ++i) EXPECT_THAT(group->Gather(text), testing::Each(text));
    };
    const std::jthread thread(repeat, other.get(), "second");
    repeat(&communicator, "first");
  });
}

TEST(AgreementTest, EveryRankHearsOfTheFirstThatDiffers) {
  OnRanks(3, [](Communicator& communicator) {
    EXPECT_THAT(CheckSame("the data", "a", communicator), IsOk());
    EXPECT_THAT(CheckSame("the data", std::to_string(communicator.shard().rank), communicator),
                IsBadInputNaming("rank 1 on ", "the data", "'0'", "'1'"));
  });
}

INSTANTIATE_TEST_SUITE_P(Ranks, CommunicatorTest, testing::Values(1, 3));

}  // namespace
}  // namespace trainmark
