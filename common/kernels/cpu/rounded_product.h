// Matrix products that sum in fp32 and store their results in bfloat16.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_
#define TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu {

// The number of rows in the fp32 buffer that holds sums until they are rounded. It is a whole
// number of gemm.cc's register tiles.
inline constexpr int64_t kRowsToRound = 24;

// Returns how many columns of B, in whole panels, stay in a level-2 cache while the rows of A are
// streamed.
int64_t ColumnsInCache(int64_t depth);

// Computes `product`, and rounds the sums to bfloat16 into `result`, whose rows are `stride` values
// apart. `product.c` is only a buffer of [kRowsToRound, columns] floats, and `product.accumulate`
// must be false.
void MultiplyAndRound(MatrixView a, const float* b_panels, const Product& product, uint16_t* result,
                      int64_t stride);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_ROUNDED_PRODUCT_H_
