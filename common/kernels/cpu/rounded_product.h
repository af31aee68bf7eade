#ifndef TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_
#define TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu {

// Sums wait to be rounded in a buffer of so many rows, which are whole tiles.
inline constexpr int64_t kRowsToRound = 24;

// How many columns of B, in whole panels, stay in a level-2 cache while the rows of A pass by.
int64_t ColumnsInCache(int64_t depth);

// Runs `product`, and rounds its sums to bfloat16 into rows of `result` that are `stride` values
// apart. Its `c` is only that buffer, and it does not accumulate.
void MultiplyAndRound(MatrixView a, const float* b_panels, const Product& product, uint16_t* result,
                      int64_t stride);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_
