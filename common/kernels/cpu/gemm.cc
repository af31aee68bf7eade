#include "common/kernels/cpu/gemm.h"

#include <algorithm>

#include "common/base/parallel.h"
#include "common/kernels/cpu/amx.h"
#include "common/kernels/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/kernels/cpu/gemm.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

#include "common/kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainmark::cpu::HWY_NAMESPACE {
namespace {

// The number of rows of C that are summed in registers. Six rows of two sums, two vectors of B and
// one of A fill AVX2's sixteen registers. AVX-512 has more registers, and eight rows divide its
// panel width evenly.
constexpr int64_t kMaxRows = kLanes == 16 ? 8 : 6;
// How much of B is used at a time: half of a small level-2 cache.
constexpr int64_t kBlockFloats = 64 * 1024;
// Packing takes a few rows at a time, so that reads and writes both come in runs.
constexpr int64_t kPackingRun = 8;

template <bool kPairs>
HWY_INLINE Vector MultiplyAdd(Vector a, Vector b, Vector sum) {
  if constexpr (!kPairs) return hn::MulAdd(a, b, sum);
  constexpr hn::ScalableTag<hwy::bfloat16_t> kHalves;
  Vector rest = hn::Zero(kFloats);
  sum = hn::ReorderWidenMulAccumulate(kFloats, hn::BitCast(kHalves, a), hn::BitCast(kHalves, b),
                                      sum, rest);
  return hn::RearrangeToOddPlusEven(sum, rest);
}

// The product of kRows rows of A and the panel of B for the columns from `first` on, summed in
// registers.
template <int kRows, bool kPairs>
HWY_INLINE void MultiplyTile(MatrixView a, const float* panel, const Product& product,
                             int64_t first) {
  float* c = product.c + first;
  const int64_t columns = product.columns - first;
  const auto start = [&](int64_t lane) HWY_ATTR {
    if (product.bias == nullptr || lane >= columns) return hn::Zero(kFloats);
    return hn::LoadN(kFloats, product.bias + first + lane, columns - lane);
  };
  const Vector starts[2] = {start(0), start(kLanes)};
  Vector sums[kRows][2];
  for (int row = 0; row < kRows; ++row) {
    sums[row][0] = starts[0];
    sums[row][1] = starts[1];
    __builtin_prefetch(c + row * product.c_row_stride, /*write=*/1);
  }
  const float* column = a.data;
#pragma clang loop unroll_count(4)
  for (int64_t i = 0; i < product.depth; ++i, panel += kPanelWidth, column += a.column_stride) {
    const auto left = hn::LoadU(kFloats, panel);
    const auto right = hn::LoadU(kFloats, panel + kLanes);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const auto factor = hn::Set(kFloats, column[row * a.row_stride]);
      sums[row][0] = MultiplyAdd<kPairs>(factor, left, sums[row][0]);
      sums[row][1] = MultiplyAdd<kPairs>(factor, right, sums[row][1]);
    }
  }
#pragma unroll
  for (int i = 0; i < 2 * kRows; ++i) {
    float* out = c + i / 2 * product.c_row_stride + i % 2 * kLanes;
    auto sum = sums[i / 2][i % 2];
    if (columns >= kPanelWidth) {
      if (product.accumulate) sum = hn::Add(sum, hn::LoadU(kFloats, out));
      hn::StoreU(sum, kFloats, out);
    } else {
      const size_t count = std::max<int64_t>(columns - i % 2 * kLanes, 0);
      if (product.accumulate) sum = hn::Add(sum, hn::LoadN(kFloats, out, count));
      hn::StoreN(sum, kFloats, out, count);
    }
  }
}

template <int kRows, bool kPairs>
HWY_NOINLINE void MultiplyRows(MatrixView a, const float* panels, Product product) {
  for (int64_t first = 0; first < product.columns; first += kPanelWidth) {
    MultiplyTile<kRows, kPairs>(a, panels + first * product.depth, product, first);
  }
}

// Rows go in groups of nearly equal size, since a group of one or two runs at a third of the speed.
template <bool kPairs>
void MultiplyBlock(MatrixView a, const float* panels, Product product) {
  static constexpr void (*kByRows[])(MatrixView, const float*, Product) = {
      MultiplyRows<1, kPairs>, MultiplyRows<2, kPairs>, MultiplyRows<3, kPairs>,
      MultiplyRows<4, kPairs>, MultiplyRows<5, kPairs>, MultiplyRows<6, kPairs>,
      MultiplyRows<7, kPairs>, MultiplyRows<8, kPairs>};
  for (int64_t groups = DivideRoundingUp(product.rows, kMaxRows); groups > 0; --groups) {
    const int64_t rows = DivideRoundingUp(product.rows, groups);
    kByRows[rows - 1](a, panels, product);
    a.data += rows * a.row_stride;
    product.c += rows * product.c_row_stride;
    product.rows -= rows;
  }
}

// Calls `multiply(panels, product)` for each block of columns that stays in the cache.
template <typename Function>
void ForEachBlock(const float* panels, const Product& whole, Function multiply) {
  const int64_t block =
      std::max<int64_t>(kBlockFloats / whole.depth / kPanelWidth, 1) * kPanelWidth;
  for (int64_t first = 0; first < whole.columns; first += block) {
    Product part = whole;
    part.columns = std::min(block, whole.columns - first);
    part.c += first;
    if (part.bias != nullptr) part.bias += first;
    multiply(panels + first * whole.depth, part);
  }
}

int64_t PanelWidth() { return kPanelWidth; }

void PackPanels(MatrixView b, int64_t depth, int64_t columns, float* panels) {
  const int64_t whole = b.column_stride == 1 ? columns / kPanelWidth * kPanelWidth : 0;

  for (int64_t top = 0; top < depth; top += kPackingRun) {
    for (int64_t first = 0; first < whole; first += kPanelWidth) {
      for (int64_t row = top; row < std::min(depth, top + kPackingRun); ++row) {
        __builtin_memcpy(panels + first * depth + row * kPanelWidth,
                         b.data + row * b.row_stride + first, kPanelWidth * sizeof(float));
      }
    }
  }
  for (int64_t first = whole; first < columns; first += kPanelWidth) {
    const int64_t count = std::min(kPanelWidth, columns - first);
    for (int64_t top = 0; top < depth; top += kPanelWidth) {
      const int64_t rows = std::min(kPanelWidth, depth - top);
      float* out = panels + first * depth + top * kPanelWidth;
      if (count < kPanelWidth) std::fill_n(out, rows * kPanelWidth, 0.0f);
      for (int64_t column = 0; column < count; ++column) {
        const float* in = b.data + top * b.row_stride + (first + column) * b.column_stride;
        for (int64_t row = 0; row < rows; row += kLanes) {
          __builtin_prefetch(in + (row + 2 * kPanelWidth) * b.row_stride);
        }
#pragma clang loop unroll_count(8)
        for (int64_t row = 0; row < rows; ++row)
          out[row * kPanelWidth + column] = in[row * b.row_stride];
      }
    }
  }
}

void PackPairPanels(const uint16_t* b, int64_t row_stride, int64_t depth, int64_t columns,
                    float* panels) {
  constexpr hn::ScalableTag<uint16_t> kHalves;
  static_assert(hn::MaxLanes(kHalves) == kPanelWidth);
  const int64_t pairs = DivideRoundingUp(depth, 2);
  for (int64_t top = 0; top < pairs; top += kPackingRun) {
    for (int64_t first = 0; first < columns; first += kPanelWidth) {
      const auto load = [&](int64_t row) HWY_ATTR {
        return hn::LoadN(kHalves, b + row * row_stride + first, row < depth ? columns - first : 0);
      };
      for (int64_t pair = top; pair < std::min(pairs, top + kPackingRun); ++pair) {
        auto* out = reinterpret_cast<uint16_t*>(panels + first * pairs + pair * kPanelWidth);
        __builtin_prefetch(b + 2 * (pair + kPackingRun) * row_stride + first);
        __builtin_prefetch(b + (2 * (pair + kPackingRun) + 1) * row_stride + first);
        hn::StoreInterleaved2(load(2 * pair), load(2 * pair + 1), kHalves, out);
      }
    }
  }
}

void Multiply(MatrixView a, const float* b_panels, const Product& product) {
  ForEachBlock(b_panels, product, [&](const float* panels, const Product& part) {
    (product.bfloat16_pairs ? MultiplyBlock<true> : MultiplyBlock<false>)(a, panels, part);
  });
}

void MultiplyTransposed(const float* a_panels, const float* b_panels, const Product& product) {
  ForEachBlock(b_panels, product, [&](const float* panels, Product part) {
    for (int64_t first = 0; first < product.rows; first += kPanelWidth) {
      part.rows = std::min(kPanelWidth, product.rows - first);
      const MatrixView a = {a_panels + first * product.depth, 1, kPanelWidth};
      (product.bfloat16_pairs ? MultiplyBlock<true> : MultiplyBlock<false>)(a, panels, part);
      part.c += kPanelWidth * part.c_row_stride;
    }
  });
}

}  // namespace
}  // namespace trainmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainmark::cpu {

HWY_EXPORT(PanelWidth);
HWY_EXPORT(PackPanels);
HWY_EXPORT(PackPairPanels);
HWY_EXPORT(Multiply);
HWY_EXPORT(MultiplyTransposed);

int64_t PanelWidth() { return HWY_DYNAMIC_DISPATCH(PanelWidth)(); }

bool UsesAmx() { return amx::IsAvailable() && PanelWidth() == amx::kSide; }

void PackPanels(MatrixView b, int64_t depth, int64_t columns, float* panels) {
  HWY_DYNAMIC_DISPATCH(PackPanels)(b, depth, columns, panels);
}

void PackPairPanels(const uint16_t* b, int64_t row_stride, int64_t depth, int64_t columns,
                    float* panels) {
  HWY_DYNAMIC_DISPATCH(PackPairPanels)(b, row_stride, depth, columns, panels);
}

void Multiply(MatrixView a, const float* b_panels, const Product& product) {
  if (product.bfloat16_pairs && UsesAmx()) {
    return amx::Multiply(a, amx::kSide * a.row_stride, b_panels, product);
  }
  HWY_DYNAMIC_DISPATCH(Multiply)(a, b_panels, product);
}

void MultiplyTransposed(const float* a_panels, const float* b_panels, const Product& product) {
  if (product.bfloat16_pairs && UsesAmx()) {
    return amx::Multiply({a_panels, 1, amx::kSide}, amx::kSide * product.depth, b_panels, product);
  }
  HWY_DYNAMIC_DISPATCH(MultiplyTransposed)(a_panels, b_panels, product);
}

}  // namespace trainmark::cpu
#endif
