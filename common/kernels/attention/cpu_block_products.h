// Single-threaded products of the small matrices in one head of attention.

#ifndef TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_BLOCK_PRODUCTS_H_
#define TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_BLOCK_PRODUCTS_H_

#include <cstdint>

namespace trainmark::cpu {

struct Block {
  float* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;  // The row stride, which must be even for bfloat16 products.
};

class BlockProducts {
 public:
  // Returns the size of the scratch memory needed for operands with at most this many rows and at
  // most this stride.
  static int64_t ScratchFloats(int64_t rows, int64_t stride);

  // If `bfloat16` is true, operands are rounded to that type. Sums are always floats. `memory`
  // holds `room` floats of scratch.
  BlockProducts(bool bfloat16, float* memory, int64_t room)
      : bfloat16_(bfloat16),
        rounded_(memory),
        left_(memory + room / 3),
        right_(memory + room / 3 * 2) {}

  // c = a * transpose(b)
  void TimesTransposed(const Block& a, const Block& b, const Block& c) const;
  // c += a * b
  void AddProduct(const Block& a, const Block& b, const Block& c) const;
  // c = transpose(a) * b, which with `accumulate` is added to c.
  void TransposedTimes(const Block& a, const Block& b, const Block& c, bool accumulate) const;

 private:
  // Returns `block` in the 32-bit words that gemm.h multiplies. A float block is returned
  // unchanged. For bfloat16, the values are rounded and written to `room` in pairs.
  Block InWords(const Block& block, float* room) const;
  // Packs `block` as the right operand of a product, and returns the depth of the panels.
  int64_t PackColumns(const Block& block, float* panels) const;

  bool bfloat16_;
  float* rounded_;
  float* left_;
  float* right_;
};

}  // namespace trainmark::cpu

#endif  // TRAINMARK_COMMON_KERNELS_ATTENTION_CPU_BLOCK_PRODUCTS_H_
