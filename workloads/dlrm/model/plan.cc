#include "workloads/dlrm/model/plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace trainmark::dlrm {
namespace {

struct Cut {
  int table;
  int pieces;
  double load;  // One piece's fraction of all rows plus its fraction of all lookups.
};

std::vector<Cut> CutTables(const Shape& shape, const std::vector<int>& tables, int ranks) {
  double rows = 0;
  double lookups = 0;
  for (const int table : tables) {
    rows += shape.tables[table].rows;
    lookups += shape.tables[table].ids;
  }
  std::vector<Cut> cuts;
  for (const int table : tables) {
    const Shape::Table& sizes = shape.tables[table];
    const double share = std::max(sizes.rows / rows, sizes.ids / lookups);
    const int pieces =
        std::min({static_cast<int>(std::ceil(2 * ranks * share)), ranks, sizes.rows});
    cuts.push_back({table, pieces, (sizes.rows / rows + sizes.ids / lookups) / pieces});
  }
  std::ranges::stable_sort(cuts, std::greater(), &Cut::load);
  return cuts;
}

}  // namespace

ShardingPlan::ShardingPlan(const Shape& shape, int ranks, int64_t replicate_up_to_rows)
    : owned(ranks) {
  std::vector<int> large;
  for (int table = 0; table < kTables; ++table) {
    if (ranks > 1 && shape.tables[table].rows <= replicate_up_to_rows) {
      replicated.push_back({table, 0, shape.tables[table].rows});
    } else {
      large.push_back(table);
    }
  }
  std::vector<double> loads(ranks);
  for (const Cut& cut : CutTables(shape, large, ranks)) {
    std::vector<int> owners(ranks);
    std::iota(owners.begin(), owners.end(), 0);
    std::ranges::stable_sort(owners, {}, [&](int rank) { return loads[rank]; });
    owners.resize(cut.pieces);
    std::ranges::sort(owners);
    const auto start = [&](int64_t piece) {
      return static_cast<int32_t>(piece * shape.tables[cut.table].rows / cut.pieces);
    };
    for (int i = 0; i < cut.pieces; ++i) {
      owned[owners[i]].push_back({cut.table, start(i), start(i + 1) - start(i)});
      loads[owners[i]] += cut.load;
    }
  }
  for (std::vector<Piece>& pieces : owned) std::ranges::sort(pieces, {}, &Piece::table);
}

}  // namespace trainmark::dlrm
