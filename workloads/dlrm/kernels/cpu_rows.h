// The single-threaded inner loops of embedding lookups and updates on the CPU. Rows are scattered
// in memory, so each loop prefetches the rows that it will need next.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_

#include <cstdint>
#include <span>

#include "common/kernels/adagrad/cpu.h"

namespace trainmark::cpu {

// A row's width must be a multiple of this, which is the number of floats in the widest vector.
inline constexpr int64_t kRowUnit = 16;

// A row of fp32 or bfloat16 for each sample, `stride` values apart.
struct SampleRows {
  void* data;
  bool bfloat16;
  int64_t stride;
};

// One occurrence of a matrix row in a sample's bag.
struct Use {
  int32_t row;
  int32_t sample;
};

// `rows` holds `bag_size` row numbers per sample. Writes the sum of each sample's rows of `weight`
// to `sums`. Negative row numbers are skipped.
void SumBags(const float* weight, int64_t width, std::span<const int32_t> rows, int bag_size,
             const SampleRows& sums);

// In both functions, `uses` must be sorted by row. A row's gradient is the sum of `gradients` over
// the samples that use the row. StepRows applies Adagrad, or SGD if `squares` is null.
void StepRows(const AdagradRule& rule, std::span<const Use> uses, const SampleRows& gradients,
              int64_t width, float* weight, float* squares);
double SquaredNormOfRows(std::span<const Use> uses, const SampleRows& gradients, int64_t width);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_
