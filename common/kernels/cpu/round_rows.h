// Converts fp32 results to bfloat16.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_ROUND_ROWS_H_
#define TRAINMARK_COMMON_KERNELS_CPU_ROUND_ROWS_H_

#include <cstdint>

namespace trainmark::cpu {

// Rounds the dense [rows, width] `sums` to bfloat16, into rows that are `stride` values apart.
void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result, int64_t stride);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_ROUND_ROWS_H_
