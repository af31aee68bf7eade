// Which ids are looked up in which rows. A bag is the ids that one sample has for one table, and
// its value is the sum of their rows.
//
// A rank keeps all its tables, or its parts of them, one below the other in one matrix. An id of a
// row that the rank does not have is passed over, so the ranks' sums add up to the whole bag's.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_

#include <cstdint>

namespace trainmark::dlrm {

struct Bag {
  // The row of the matrix that holds an id's row, or -1.
  constexpr int32_t Find(int32_t id) const {
    return id >= first_id && id - first_id < rows ? first_row + (id - first_id) : -1;
  }

  // A sample's ids are those in columns [first_column, first_column + size).
  int32_t first_column;
  int32_t size;
  // The table's rows from `first_id` on lie in the matrix from `first_row` on.
  int32_t first_id;
  int32_t first_row;
  int32_t rows;
};

// Of fixed size, so that it travels in the arguments of a GPU's launch.
struct Bags {
  static constexpr int kCapacity = 32;

  // The bag's rows go below those of the others.
  constexpr void Add(int32_t first_column, int32_t size, int32_t first_id, int32_t bag_rows) {
    at[count++] = {first_column, size, first_id, rows, bag_rows};
    ids += size;
    rows += bag_rows;
  }

  int count = 0;
  int32_t ids = 0;   // Of one sample, in all bags.
  int32_t rows = 0;  // Of the matrix.
  Bag at[kCapacity] = {};
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_
