#include "workloads/dlrm/model/plan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "workloads/dlrm/config.pb.h"
#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {
namespace {

// As uneven as MLPerf's: a few huge tables, and one of them with half the lookups.
Shape Uneven() {
  ModelConfig config;
  for (int i = 0; i < kTables; ++i) {
    config.add_table_rows(i % 5 == 0 ? 40'000'000 : 1 + i * i * i);
    config.add_multi_hot(i == 20 ? 100 : 1 + i % 7);
  }
  return Shape(config);
}

TEST(PlanTest, EveryRowHasOneOwnerOrAllRanksHaveIt) {
  const Shape shape = Uneven();
  for (const int ranks : {1, 2, 3, 8, 100, 4096}) {
    const ShardingPlan plan(shape, ranks, /*replicate_up_to_rows=*/1000);
    std::array<int32_t, kTables> placed = {};
    const auto place = [&](const std::vector<Piece>& pieces) {
      for (int previous = -1; const Piece& piece : pieces) {
        EXPECT_GT(piece.table, std::exchange(previous, piece.table));
        EXPECT_GT(piece.rows, 0);
        EXPECT_EQ(piece.first_row, placed[piece.table]);
        placed[piece.table] += piece.rows;
      }
    };
    place(plan.replicated);
    std::ranges::for_each(plan.owned, place);
    for (int i = 0; i < kTables; ++i) EXPECT_EQ(placed[i], shape.tables[i].rows);
    EXPECT_EQ(plan.replicated.size(), ranks == 1 ? 0 : 8);
  }
}

TEST(PlanTest, NoRankHasFarMoreThanItsShareOfRowsOrLookups) {
  const Shape shape = Uneven();
  for (const int ranks : {2, 3, 8, 64}) {
    for (const std::vector<Piece>& pieces : ShardingPlan(shape, ranks, 0).owned) {
      double rows = 0;
      double lookups = 0;
      for (const Piece& piece : pieces) {
        rows += piece.rows;
        lookups +=
            1.0 * shape.tables[piece.table].ids * piece.rows / shape.tables[piece.table].rows;
      }
      EXPECT_LT(rows, 1.6 * 240e6 / ranks) << ranks;
      EXPECT_LT(lookups, 1.6 * shape.columns / ranks) << ranks;
    }
  }
}

}  // namespace
}  // namespace trainmark::dlrm
