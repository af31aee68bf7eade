// Single-threaded matrix products, C = A * B. A layer divides its work into blocks, and calls these
// functions for each block.
//
// B must first be packed into panels. A panel is PanelWidth() columns of B in row-major order. The
// panels follow each other in memory, and the last is padded with zeros. B is then read as one
// sequential stream, which the processor prefetches.
//
//   const Scratch panels(depth * RoundUp(columns, PanelWidth()));
//   PackPanels({b, columns}, depth, columns, panels.data());
//   Multiply({a, depth}, panels.data(), {rows, depth, columns, c, columns});

#ifndef TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_
#define TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_

#include <cstdint>

#include "common/kernels/cpu/product.h"

namespace trainmark::cpu {

// The number of columns in a panel, which is the number of floats in two vector registers.
int64_t PanelWidth();

// Whether bfloat16 products run on Intel's matrix unit, AMX.
bool UsesAmx();

// `panels` needs room for depth * RoundUp(columns, PanelWidth()) floats.
void PackPanels(MatrixView b, int64_t depth, int64_t columns, float* panels);

// Like PackPanels, for bfloat16. Each 32-bit word holds a pair of values from two consecutive rows,
// which the processor multiplies in one instruction. The panels therefore have half the depth,
// rounded up.
void PackPairPanels(const uint16_t* b, int64_t row_stride, int64_t depth, int64_t columns,
                    float* panels);

void Multiply(MatrixView a, const float* b_panels, const Product& product);

// Like Multiply, but takes the panels of A's transpose instead of A.
void MultiplyTransposed(const float* a_panels, const float* b_panels, const Product& product);

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_CPU_GEMM_H_
