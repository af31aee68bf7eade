#include "common/kernels/cpu/rounded_product.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/kernels/cpu/amx.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/round_rows.h"

namespace trainmark::cpu {
namespace {

void PrefetchForWriting(const uint16_t* corner, int64_t rows, int64_t columns, int64_t stride) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < columns; i += 32) __builtin_prefetch(corner + row * stride + i, 1);
  }
}

}  // namespace

int64_t ColumnsInCache(int64_t depth) {
  const int64_t words = UsesAmx() ? 200'000 : 65'536;
  return RoundUp(DivideRoundingUp(words, depth), PanelWidth());
}

void MultiplyAndRound(MatrixView a, const float* b_panels, const Product& product, uint16_t* result,
                      int64_t stride) {
  if (UsesAmx()) return amx::MultiplyAndRound(a, b_panels, product, result, stride);
  Product part = product;
  part.c_row_stride = part.columns;
  for (int64_t top = 0; top < product.rows; top += kRowsToRound) {
    part.rows = std::min(kRowsToRound, product.rows - top);
    PrefetchForWriting(result + top * stride, part.rows, part.columns, stride);
    Multiply({a.data + top * a.row_stride, a.row_stride}, b_panels, part);
    RoundRows(part.c, part.rows, part.columns, result + top * stride, stride);
  }
}

}  // namespace trainmark::cpu
