// The products of the small matrices that one thread's attention works on.

#ifndef TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_BLOCK_PRODUCTS_H_
#define TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_BLOCK_PRODUCTS_H_

#include <cstdint>

namespace trainmark::cpu {

struct Block {
  float* data;
  int64_t rows;
  int64_t columns;
  int64_t stride;  // Even, if it is to be rounded.
};

class BlockProducts {
 public:
  // How many floats of working memory it takes, if no operand has more rows or a longer stride.
  static int64_t Room(int64_t rows, int64_t stride);

  // With `bfloat16`, operands are rounded to that type. Sums are floats either way.
  BlockProducts(bool bfloat16, float* memory, int64_t room)
      : bfloat16_(bfloat16),
        rounded_(memory),
        left_(memory + room / 3),
        right_(memory + room / 3 * 2) {}

  // c = a * transpose(b)
  void TimesTransposed(const Block& a, const Block& b, const Block& c) const;
  // c += a * b
  void AddProduct(const Block& a, const Block& b, const Block& c) const;
  // c = transpose(a) * b
  void TransposedTimes(const Block& a, const Block& b, const Block& c) const;

 private:
  // The block in the words that products count: as it is, or in pairs that are written to `room`.
  Block InWords(const Block& block, float* room) const;
  // Returns the depth of the panels.
  int64_t PackColumns(const Block& block, float* panels) const;

  bool bfloat16_;
  float* rounded_;
  float* left_;
  float* right_;
};

}  // namespace trainmark::cpu

#endif  // TRAINMARK_WORKLOADS_VIDEO_KERNELS_CPU_BLOCK_PRODUCTS_H_
