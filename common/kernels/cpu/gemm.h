// Single-threaded matrix products, C = A * B, for layers to run one block at a time.
//
// B is read from panels: PanelWidth() columns each, one after the other, each row-major, the last
// filled with zeros. That makes it one sequential stream, which the processor prefetches.

#ifndef TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_
#define TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu {

// Two vectors' worth of floats.
int64_t PanelWidth();

// Whether products of pairs run on Intel's matrix unit.
bool UsesAmx();

// `panels` needs room for depth * RoundUp(columns, PanelWidth()) floats.
void PackPanels(MatrixView b, int64_t depth, int64_t columns, float* panels);

// The same for bfloat16. Each place for a float takes the values of two rows, which the processor
// multiplies in one instruction, so the panels have half the depth, rounded up.
void PackPairPanels(const uint16_t* b, int64_t row_stride, int64_t depth, int64_t columns,
                    float* panels);

void Multiply(MatrixView a, const float* b_panels, const Product& product);

// The same, given the panels of A's transpose.
void MultiplyTransposed(const float* a_panels, const float* b_panels, const Product& product);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_
