#ifndef TRAINMARK_WORKLOADS_DLRM_PLAN_H_
#define TRAINMARK_WORKLOADS_DLRM_PLAN_H_

#include <cstdint>
#include <vector>

#include "workloads/dlrm/shape.h"

namespace trainmark::dlrm {

// Consecutive rows of a table.
struct Piece {
  int table;
  int32_t first_row;
  int32_t rows;
};

// Which rank has which rows. It follows from its arguments alone, so all ranks make the same.
//
// With several ranks, a table of at most `replicate_up_to_rows` is on all of them. Any other is cut
// into as many pieces as it takes for none to have more than half a rank's share of the rows or of
// the lookups. The heaviest piece then goes to the rank with the lightest load, and so on.
struct Plan {
  Plan(const Shape& shape, int ranks, int64_t replicate_up_to_rows);

  std::vector<Piece> replicated;
  // For each rank, in order of table. It has at most one piece of a table, and a table's pieces
  // follow the order of the ranks.
  std::vector<std::vector<Piece>> owned;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_PLAN_H_
