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
  bool accumulate = false;  // Adds to C in place of overwriting it.
  bool pairs = false;       // In both operands each float is two bfloat16, as PackPairPanels makes.
  const float* bias = nullptr;  // If not null, it is added to each row.
};

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_PRODUCT_H_
