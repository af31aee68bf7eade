#include "common/kernels/attention/cpu_block_products.h"

#include "common/base/parallel.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/round_rows.h"

namespace trainmark::cpu {

int64_t BlockProducts::ScratchFloats(int64_t rows, int64_t stride) {
  return 3 * RoundUp(rows, PanelWidth()) * RoundUp(stride, PanelWidth());
}

void BlockProducts::TimesTransposed(const Block& a, const Block& b, const Block& c) const {
  const Block left = InWords(a, left_);
  const Block right = InWords(b, rounded_);
  PackPanels({right.data, 1, right.stride}, right.columns, right.rows, right_);
  Multiply({left.data, left.stride}, right_,
           {c.rows, left.columns, c.columns, c.data, c.stride, /*accumulate=*/false, bfloat16_});
}

void BlockProducts::AddProduct(const Block& a, const Block& b, const Block& c) const {
  const Block left = InWords(a, left_);
  Multiply({left.data, left.stride}, right_,
           {c.rows, PackColumns(b, right_), c.columns, c.data, c.stride, /*accumulate=*/true,
            bfloat16_});
}

void BlockProducts::TransposedTimes(const Block& a, const Block& b, const Block& c,
                                    bool accumulate) const {
  const Product product = {
      c.rows, PackColumns(b, right_), c.columns, c.data, c.stride, accumulate, bfloat16_};
  if (!bfloat16_) return Multiply({a.data, 1, a.stride}, right_, product);
  PackColumns(a, left_);
  MultiplyTransposed(left_, right_, product);
}

Block BlockProducts::InWords(const Block& block, float* room) const {
  if (!bfloat16_) return block;
  auto* halves = reinterpret_cast<uint16_t*>(room);
  RoundRows(block.data, 1, block.rows * block.stride, halves, 0);
  if (block.columns % 2 == 1) {
    for (int64_t row = 0; row < block.rows; ++row) halves[row * block.stride + block.columns] = 0;
  }
  return {room, block.rows, DivideRoundingUp(block.columns, 2), block.stride / 2};
}

int64_t BlockProducts::PackColumns(const Block& block, float* panels) const {
  if (!bfloat16_) {
    PackPanels({block.data, block.stride}, block.rows, block.columns, panels);
    return block.rows;
  }
  PackPairPanels(reinterpret_cast<const uint16_t*>(InWords(block, rounded_).data), block.stride,
                 block.rows, block.columns, panels);
  return DivideRoundingUp(block.rows, 2);
}

}  // namespace trainmark::cpu
