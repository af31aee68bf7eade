// Products of bfloat16 on Intel's matrix unit, AMX, to which gemm.h turns where there is one.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_AMX_H_
#define TRAINMARK_COMMON_KERNELS_CPU_AMX_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu::amx {

// It sums a square of this side at a time, and reads panels of this width.
inline constexpr int64_t kSide = 32;

// Whether the processor has the unit and Linux lets this process use it.
bool IsAvailable();

// `product.pairs` must be set. One of A's strides is 1, and its rows from kSide * i on start at
// `a.data + i * strip_stride`.
void Multiply(MatrixView a, int64_t strip_stride, const float* b_panels, const Product& product);

// As in rounded_product.h, but with no use for the buffer.
void MultiplyAndRound(MatrixView a, const float* b_panels, Product product, uint16_t* result,
                      int64_t stride);

// round_rows.h by the instruction that these processors have. Highway uses it only on AMD.
void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result, int64_t stride);

}  // namespace trainmark::cpu::amx

#endif  // TRAINMARK_COMMON_KERNELS_CPU_AMX_H_
