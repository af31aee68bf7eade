// Describes how a batch's ids map to the rows of a rank's embedding tables. As in
// torch.nn.EmbeddingBag, a bag is the ids that one sample has for one table, and its value is the
// sum of their rows.
//
// A rank stacks all its tables, or its pieces of them, in one matrix. An id whose row is on another
// rank is skipped, so the partial sums of all ranks add up to the sum of the whole bag.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_

#include <cstdint>

namespace trainmark::dlrm {

struct Bag {
  // Returns the matrix row for a table id, or -1 if this rank does not hold that row.
  constexpr int32_t Find(int32_t id) const {
    return id >= first_id && id - first_id < rows ? first_row + (id - first_id) : -1;
  }

  // A sample's ids are those in columns [first_column, first_column + size).
  int32_t first_column;
  int32_t size;
  // The table's rows [first_id, first_id + rows) are stored in the matrix from `first_row` on.
  int32_t first_id;
  int32_t first_row;
  int32_t rows;
};

// All the bags of one matrix. The capacity is fixed so that this can be a GPU kernel's argument.
struct Bags {
  static constexpr int kCapacity = 32;

  // Adds a bag whose rows follow those of the earlier bags in the matrix.
  constexpr void Add(int32_t first_column, int32_t size, int32_t first_id, int32_t bag_rows) {
    at[count++] = {first_column, size, first_id, rows, bag_rows};
    ids += size;
    rows += bag_rows;
  }

  int count = 0;
  int32_t ids = 0;   // The ids per sample, over all bags.
  int32_t rows = 0;  // The rows of the matrix.
  Bag at[kCapacity] = {};
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_BAGS_H_
