#include "workloads/dlrm/data/order.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace trainmark::dlrm {
namespace {

std::vector<int64_t> Epoch(Order order, uint64_t seed, int64_t epoch) {
  const auto sampler = CreateSampler(order, /*size=*/203, seed, /*batch_size=*/10);
  std::vector<int64_t> rows(203);
  for (int i = 0; i < 203; ++i) rows[i] = sampler->SampleAt(epoch, i);
  return rows;
}

TEST(OrderTest, AShuffledEpochVisitsEachRowOnce) {
  const std::vector<int64_t> stored = Epoch(Order::kStored, 1, 0);
  for (const Order order : {Order::kRows, Order::kBatches}) {
    EXPECT_NE(Epoch(order, 1, 0), stored);
    EXPECT_TRUE(std::ranges::is_permutation(Epoch(order, 1, 0), stored));
    EXPECT_NE(Epoch(order, 1, 0), Epoch(order, 2, 0));
    EXPECT_NE(Epoch(order, 1, 0), Epoch(order, 1, 1));
  }
}

TEST(OrderTest, ShuffledBatchesKeepTheirRows) {
  const std::vector<int64_t> rows = Epoch(Order::kBatches, 1, 0);
  for (int i = 0; i < 203; ++i) EXPECT_EQ(rows[i], rows[i - i % 10] / 10 * 10 + i % 10);
  EXPECT_EQ(rows.back(), 202);
}

TEST(OrderTest, TheTerabyteNeedsNoArray) {
  constexpr int64_t kRows = 4'195'197'692;
  for (const Order order : {Order::kRows, Order::kBatches}) {
    const auto sampler = CreateSampler(order, kRows, 1, 55'296);
    int64_t highest = 0;
    for (int64_t i = 0; i < 100; ++i) highest = std::max(highest, sampler->SampleAt(0, i << 20));
    EXPECT_THAT(highest, testing::AllOf(testing::Gt(INT32_MAX), testing::Lt(kRows)));
  }
}

}  // namespace
}  // namespace trainmark::dlrm
