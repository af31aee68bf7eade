// bfloat16 matrix products on Intel's matrix unit, AMX. gemm.h uses them on processors that have
// the unit.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_AMX_H_
#define TRAINMARK_COMMON_KERNELS_CPU_AMX_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu::amx {

// C is computed in squares of this side, and B is read in panels of this width.
inline constexpr int64_t kSide = 32;

// Whether the processor has the unit and Linux lets this process use it.
bool IsAvailable();

// `product.bfloat16_pairs` must be set, and one of A's strides must be 1. A is read in strips of
// kSide rows, and strip i starts at `a.data + i * strip_stride`.
void Multiply(MatrixView a, int64_t strip_stride, const float* b_panels, const Product& product);

// Like MultiplyAndRound in rounded_product.h, but does not use the buffer `product.c`.
void MultiplyAndRound(MatrixView a, const float* b_panels, Product product, uint16_t* result,
                      int64_t stride);

// Like RoundRows in round_rows.h, but uses the AVX-512 bfloat16 conversion instruction. Highway
// uses that instruction only on AMD processors.
void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result, int64_t stride);

}  // namespace trainmark::cpu::amx

#endif  // TRAINMARK_COMMON_KERNELS_CPU_AMX_H_
