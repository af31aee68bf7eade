#include "common/kernels/linear/cpu.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <vector>

#include "common/base/parallel.h"
#include "common/kernels/cpu/gemm.h"
#include "common/kernels/cpu/rounded_product.h"
#include "common/kernels/cpu/scratch.h"

namespace trainmark::cpu {
namespace {

// The weight's gradient is summed over this many samples at a time. With more, a single panel would
// not fit in the level-2 cache.
constexpr int64_t kSamplesAtOnce = 2048;
// A task with fewer rows would not amortise the cost of packing.
constexpr int64_t kMinTaskRows = 256;

// The products measure depth in 32-bit words, each of which is one float or two bfloat16 values.
int64_t Words(bool bfloat16, int64_t values) {
  return bfloat16 ? DivideRoundingUp(values, 2) : values;
}

int64_t TaskColumns(int64_t depth, int64_t columns) {
  return std::min(ColumnsInCache(depth),
                  RoundUp(DivideRoundingUp(columns, 2 * ThreadCount()), PanelWidth()));
}

struct Matrix {
  // Packs `count` columns from `first` on, for a product that sums over the rows.
  void PackColumns(int64_t first, int64_t count, float* panels) const {
    if (bfloat16) {
      PackPairPanels(static_cast<const uint16_t*>(data) + first, columns, rows, count, panels);
    } else {
      PackPanels({static_cast<const float*>(data) + first, columns}, rows, count, panels);
    }
  }

  // Packs `count` rows from `first` on, for a product that sums over the columns.
  void PackRows(int64_t first, int64_t count, float* panels) const {
    PackPanels({Row(first), 1, row_words()}, row_words(), count, panels);
  }

  int64_t row_words() const { return Words(bfloat16, columns); }
  const float* Row(int64_t row) const {
    return static_cast<const float*>(data) + row * row_words();
  }

  const void* data;
  int64_t rows;
  int64_t columns;
  bool bfloat16;
};

// result = left * right + bias, where `pack(first, count, panels)` gives columns of `right`.
template <typename Pack>
void MultiplySamples(const Matrix& left, int64_t columns, Pack pack, const float* bias,
                     void* result) {
  const int64_t depth = left.row_words();
  const int64_t width = TaskColumns(depth, columns);
  const int64_t blocks = DivideRoundingUp(columns, width);
  const int64_t splits = std::min(DivideRoundingUp(4 * ThreadCount(), blocks),
                                  DivideRoundingUp(left.rows, kMinTaskRows));
  ParallelFor(splits * blocks, [&](int64_t task) {
    const int64_t first = task % blocks * width;
    const int64_t count = std::min(width, columns - first);
    const int64_t top = left.rows * (task / blocks) / splits;
    const int64_t corner = top * columns + first;
    float* panels = ThreadScratch((depth + kRowsToRound) * width);
    const Product part = {
        .rows = left.rows * (task / blocks + 1) / splits - top,
        .depth = depth,
        .columns = count,
        .c = left.bfloat16 ? panels + depth * width : static_cast<float*>(result) + corner,
        .c_row_stride = columns,
        .bfloat16_pairs = left.bfloat16,
        .bias = bias == nullptr ? nullptr : bias + first};
    pack(first, count, panels);
    if (!left.bfloat16) return Multiply({left.Row(top), depth}, panels, part);
    MultiplyAndRound({left.Row(top), depth}, panels, part, static_cast<uint16_t*>(result) + corner,
                     columns);
  });
}

// Computes transpose(gradient) * input into `result`, and the sum of the gradient's rows into
// `row_sum` unless that is null. With `accumulate`, both are added to instead of overwritten. The
// matrix with fewer columns is packed once for all tasks, and each task packs a part of the other
// matrix.
void SumOverSamples(const Matrix& gradient, const Matrix& input, bool accumulate, float* result,
                    float* row_sum) {
  const bool input_is_wider = input.columns > gradient.columns;
  const Matrix& narrow = input_is_wider ? gradient : input;
  const Matrix& wide = input_is_wider ? input : gradient;
  const int64_t depth = Words(input.bfloat16, input.rows);
  const std::vector<float> ones(depth, input.bfloat16 ? std::bit_cast<float>(0x3f803f80) : 1);
  const auto pack = [&](const Matrix& matrix, int64_t begin, int64_t end, float* panels) {
    matrix.PackColumns(begin, end - begin, panels);
    if (&matrix != &gradient || row_sum == nullptr) return;
    Multiply({ones.data(), depth}, panels,
             {1, depth, end - begin, row_sum + begin, 0, accumulate, input.bfloat16});
  };
  const Scratch shared(depth * RoundUp(narrow.columns, PanelWidth()));
  ParallelForChunks(
      narrow.columns, TaskColumns(depth, narrow.columns),
      [&](int64_t begin, int64_t end) { pack(narrow, begin, end, shared.data() + begin * depth); });
  const int64_t width = TaskColumns(depth, wide.columns);
  ParallelForChunks(wide.columns, width, [&](int64_t begin, int64_t end) {
    float* own = ThreadScratch(depth * width);
    pack(wide, begin, end, own);
    Product part = {gradient.columns, depth,      input.columns, result,
                    input.columns,    accumulate, input.bfloat16};
    if (input_is_wider) {
      part.columns = end - begin;
      part.c += begin;
      MultiplyTransposed(shared.data(), own, part);
    } else {
      part.rows = end - begin;
      part.c += begin * input.columns;
      MultiplyTransposed(own, shared.data(), part);
    }
  });
}

}  // namespace

void Linear(const LinearShape& shape, const void* input, const void* weight, const float* bias,
            void* output) {
  const Matrix weights = {weight, shape.out, shape.in, shape.bfloat16};
  MultiplySamples({input, shape.samples, shape.in, shape.bfloat16}, shape.out,
                  std::bind_front(&Matrix::PackRows, weights), bias, output);
}

void LinearInputGradient(const LinearShape& shape, const void* gradient, const void* weight,
                         void* result) {
  const Matrix weights = {weight, shape.out, shape.in, shape.bfloat16};
  MultiplySamples({gradient, shape.samples, shape.out, shape.bfloat16}, shape.in,
                  std::bind_front(&Matrix::PackColumns, weights), /*bias=*/nullptr, result);
}

void LinearWeightGradient(const LinearShape& shape, const void* gradient, const void* input,
                          float* result, float* bias_gradient, bool accumulate) {
  for (int64_t first = 0; first < shape.samples; first += kSamplesAtOnce) {
    const auto part = [&](const void* data, int64_t columns) {
      Matrix matrix = {data, std::min(kSamplesAtOnce, shape.samples - first), columns,
                       shape.bfloat16};
      matrix.data = matrix.Row(first);
      return matrix;
    };
    SumOverSamples(part(gradient, shape.out), part(input, shape.in), accumulate || first > 0,
                   result, bias_gradient);
  }
}

}  // namespace trainmark::cpu
