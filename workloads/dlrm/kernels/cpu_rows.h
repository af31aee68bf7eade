// The single-threaded inner loops of embeddings and their optimizers. Rows lie anywhere in memory,
// so each loop asks for those that it will need next.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_

#include <cstdint>
#include <span>

namespace trainmark::cpu {

// A row's width must be a multiple of this, the floats in the widest vector.
inline constexpr int64_t kRowUnit = 16;

// A row of fp32 or bfloat16 for each sample, `stride` values apart.
struct SampleRows {
  void* data;
  bool bfloat16;
  int64_t stride;
};

// A sample's bag has a row.
struct Use {
  int32_t row;
  int32_t sample;
};

// kernels/update.h has the formulas.
struct Rule {
  float rate;
  float gradient_scale;
  float epsilon;
};

// For each `bag_size` of `rows` in turn, writes the sum of those that are not negative.
void SumBags(const float* weight, int64_t width, std::span<const int32_t> rows, int bag_size,
             const SampleRows& sums);

// Updates `size` weights. `squares` is null for SGD.
void Step(const Rule& rule, int64_t size, const float* gradient, float* weight, float* squares);

// In these two, a row's uses are neighbours, and its gradient is the sum of their samples'.
void StepRows(const Rule& rule, std::span<const Use> uses, const SampleRows& gradients,
              int64_t width, float* weight, float* squares);
double SquaredNormOfRows(std::span<const Use> uses, const SampleRows& gradients, int64_t width);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_CPU_ROWS_H_
