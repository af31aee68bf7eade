// The operands of a matrix product, C = A * B. A is [rows, depth], B is [depth, columns], and C is
// [rows, columns].

#ifndef TRAINMARK_COMMON_KERNELS_CPU_PRODUCT_H_
#define TRAINMARK_COMMON_KERNELS_CPU_PRODUCT_H_

#include <cstdint>

namespace trainmark::cpu {

struct MatrixView {
  const float* data;
  int64_t row_stride;
  int64_t column_stride = 1;
};

struct Product {
  int64_t rows;
  int64_t depth;
  int64_t columns;
  float* c;
  int64_t c_row_stride;
  bool accumulate = false;  // Adds to C instead of overwriting it.
  // If true, each float in A and B holds two bfloat16 values, as PackPairPanels produces, and
  // `depth` counts such pairs.
  bool bfloat16_pairs = false;
  // If not null, [columns] values that are added to each row of C.
  const float* bias = nullptr;
};

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_PRODUCT_H_
