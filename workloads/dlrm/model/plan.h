// Divides the embedding tables among the ranks, by rows.

#ifndef TRAINMARK_WORKLOADS_DLRM_MODEL_PLAN_H_
#define TRAINMARK_WORKLOADS_DLRM_MODEL_PLAN_H_

#include <cstdint>
#include <vector>

#include "workloads/dlrm/model/shape.h"

namespace trainmark::dlrm {

// Consecutive rows of a table.
struct Piece {
  int table;
  int32_t first_row;
  int32_t rows;
};

// Says which rank holds which rows. The plan depends only on the constructor's arguments, so all
// ranks compute the same one.
//
// With several ranks, a table of at most `replicate_up_to_rows` rows is replicated. Any other table
// is cut into enough pieces that no piece exceeds half of a rank's share of the rows or of the
// lookups. Pieces are then assigned greedily, heaviest first, to the least loaded ranks.
struct ShardingPlan {
  ShardingPlan(const Shape& shape, int ranks, int64_t replicate_up_to_rows);

  std::vector<Piece> replicated;
  // Each rank's pieces, sorted by table. A rank has at most one piece of a table, and lower ranks
  // hold a table's earlier rows.
  std::vector<std::vector<Piece>> owned;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_MODEL_PLAN_H_
