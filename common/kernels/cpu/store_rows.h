#ifndef TRAINMARK_COMMON_KERNELS_CPU_STORE_ROWS_H_
#define TRAINMARK_COMMON_KERNELS_CPU_STORE_ROWS_H_

#include <cstdint>

namespace trainmark::cpu {

// A row of fp32 or bfloat16 for each sample, `stride` values apart.
struct SampleRows {
  void* data;
  bool bfloat16;
  int64_t stride;
};

// Writes the dense [rows, width] `sums`, each row plus `bias` unless that is null. Any width will
// do.
void StoreRows(const float* sums, int64_t rows, int64_t width, const float* bias,
               const SampleRows& result);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_STORE_ROWS_H_
