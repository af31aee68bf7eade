#include "common/kernels/cpu/amx.h"

#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/base/parallel.h"

#define TM_AMX __attribute__((target("avx512f,avx512bf16,avx512vl,amx-tile,amx-bf16")))

namespace trainmark::cpu::amx {
namespace {

// A tile register has kTile rows of kTile 32-bit words.
constexpr int64_t kTile = 16;
// How much of B is used at a time: half of the level-2 cache of these processors.
constexpr int64_t kBlockWords = 256 * 1024;

struct alignas(64) TileShapes {
  uint8_t palette = 1;
  uint8_t reserved[15] = {};
  uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};

// The two tiles of A for one step along the depth.
struct alignas(64) Step {
  float rows[kSide][kTile];
};

struct alignas(64) Square {
  float rows[kSide][kSide];
};

__mmask16 FirstLanes(int64_t count) { return (1 << std::clamp<int64_t>(count, 0, kTile)) - 1; }

// Transposes a 16x16 matrix by four perfect shuffles.
TM_AMX void Transpose(__m512 (&lines)[kTile]) {
#pragma unroll
  for (int round = 0; round < 4; ++round) {
    __m512 mixed[kTile];
#pragma unroll
    for (int i = 0; i < kTile / 2; ++i) {
      const __m512 x = lines[i];
      const __m512 y = lines[i + kTile / 2];
      mixed[2 * i] =
          __builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      mixed[2 * i + 1] = __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                                 14, 30, 15, 31);
    }
#pragma unroll
    for (int i = 0; i < kTile; ++i) lines[i] = mixed[i];
  }
}

// Copies kSide rows of A into whole tiles, padded with zeros past the edges of A.
TM_AMX void PackStrip(MatrixView a, int64_t rows, int64_t depth, Step* steps) {
  const bool by_rows = a.column_stride == 1;
  const int64_t stride = by_rows ? a.row_stride : a.column_stride;
  for (int64_t top = 0; top < kSide; top += kTile) {
    for (int64_t first = 0; first < depth; first += kTile) {
      const float* corner = a.data + top * a.row_stride + first * a.column_stride;
      const int64_t count = by_rows ? rows - top : depth - first;
      const __mmask16 lanes = FirstLanes(by_rows ? depth - first : rows - top);
      __m512 lines[kTile];
#pragma unroll
      for (int i = 0; i < kTile; ++i) {
        lines[i] = _mm512_maskz_loadu_ps(i < count ? lanes : 0, corner + i * stride);
      }
      if (!by_rows) Transpose(lines);
#pragma unroll
      for (int i = 0; i < kTile; ++i) _mm512_store_ps(steps[first / kTile].rows[top + i], lines[i]);
    }
  }
}

// Tiles 0 to 3 hold the sums.
TM_AMX void AddStep(const Step& a, const float* b) {
  _tile_loadd(4, a.rows[0], sizeof(a.rows[0]));
  _tile_stream_loadd(6, b, kSide * sizeof(float));
  _tile_dpbf16ps(0, 4, 6);
  _tile_stream_loadd(7, b + kTile, kSide * sizeof(float));
  _tile_dpbf16ps(1, 4, 7);
  _tile_loadd(5, a.rows[kTile], sizeof(a.rows[0]));
  _tile_dpbf16ps(2, 5, 6);
  _tile_dpbf16ps(3, 5, 7);
}

// The cache lines to prefetch while a square is summed: `count` lines at each step.
struct Ahead {
  const float* line;
  int64_t count;
  int64_t line_stride;
  int64_t step_stride;
};

TM_AMX void SumSquare(const Step* steps, const float* panel, int64_t depth, Ahead ahead,
                      Square& sums) {
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (; depth >= kTile; depth -= kTile, panel += kTile * kSide, ahead.line += ahead.step_stride) {
    AddStep(*steps++, panel);
    for (int64_t i = 0; i < ahead.count; ++i) {
      _mm_prefetch(ahead.line + i * ahead.line_stride, _MM_HINT_T1);
    }
  }
  if (depth > 0) {
    // Copy the last rows and pad them with zeros, because the memory after the panel may hold
    // anything, even a NaN.
    std::fill(std::copy_n(panel, depth * kSide, sums.rows[0]), sums.rows[kTile], 0.0f);
    AddStep(*steps, sums.rows[0]);
  }
  _tile_stored(0, &sums.rows[0][0], sizeof(sums.rows[0]));
  _tile_stored(1, &sums.rows[0][kTile], sizeof(sums.rows[0]));
  _tile_stored(2, &sums.rows[kTile][0], sizeof(sums.rows[0]));
  _tile_stored(3, &sums.rows[kTile][kTile], sizeof(sums.rows[0]));
}

TM_AMX void Store(__m512 sum, __mmask16 lanes, bool accumulate, float* out) {
  if (accumulate) sum += _mm512_maskz_loadu_ps(lanes, out);
  _mm512_mask_storeu_ps(out, lanes, sum);
}

TM_AMX void Store(__m512 sum, __mmask16 lanes, bool /*accumulate*/, uint16_t* out) {
  _mm256_mask_storeu_epi16(out, lanes, reinterpret_cast<__m256i>(_mm512_cvtneps_pbh(sum)));
}

template <typename Value>
TM_AMX void StoreSquare(const Square& sums, Product product, int64_t top, int64_t left, Value* c) {
  const int64_t rows = std::min(kSide, product.rows - top);
  for (int64_t first = left; first < std::min(left + kSide, product.columns); first += kTile) {
    const __mmask16 lanes = FirstLanes(product.columns - first);
    const __m512 bias = product.bias == nullptr
                            ? _mm512_setzero_ps()
                            : _mm512_maskz_loadu_ps(lanes, product.bias + first);
    Value* out = c + top * product.c_row_stride + first;
    for (int64_t row = 0; row < rows; ++row, out += product.c_row_stride) {
      Store(_mm512_load_ps(&sums.rows[row][first - left]) + bias, lanes, product.accumulate, out);
      _mm_prefetch(out + kSide * product.c_row_stride, _MM_HINT_T1);
    }
  }
}

template <typename Value>
TM_AMX void MultiplyBlocks(MatrixView a, int64_t strip_stride, const float* b_panels,
                           const Product& product, Value* c) {
  thread_local std::vector<Step> memory;
  memory.resize(std::max<size_t>(memory.size(), DivideRoundingUp(product.depth, kTile)));
  Step* steps = memory.data();
  static constexpr TileShapes kShapes;
  _tile_loadconfig(&kShapes);
  const int64_t depth = product.depth;
  const int64_t block = RoundUp(kBlockWords / depth + 1, kSide);
  for (int64_t begin = 0; begin < product.columns; begin += block) {
    const int64_t end = std::min(begin + block, product.columns);
    // Each square of a strip prefetches a share of the next strip.
    const int64_t lines = DivideRoundingUp(kSide, DivideRoundingUp(end - begin, kSide));
    MatrixView strip = a;
    for (int64_t top = 0; top < product.rows; top += kSide) {
      PackStrip(strip, product.rows - top, depth, steps);
      strip.data += strip_stride;
      Ahead ahead = {strip.data, lines, a.column_stride == 1 ? a.row_stride : kTile,
                     kTile * a.column_stride};
      for (int64_t left = begin; left < end; left += kSide) {
        Square sums;
        SumSquare(steps, b_panels + left * depth, depth, ahead, sums);
        StoreSquare(sums, product, top, left, c);
        ahead.line += lines * ahead.line_stride;
        ahead.count = std::min(lines, kSide - (left - begin + kSide) / kSide * lines);
      }
    }
  }
  _tile_release();
}

}  // namespace

bool IsAvailable() {
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  static const bool available = __builtin_cpu_supports("avx512bf16") &&
                                __builtin_cpu_supports("amx-bf16") &&
                                syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
  return available;
}

void Multiply(MatrixView a, int64_t strip_stride, const float* b_panels, const Product& product) {
  MultiplyBlocks(a, strip_stride, b_panels, product, product.c);
}

void MultiplyAndRound(MatrixView a, const float* b_panels, Product product, uint16_t* result,
                      int64_t stride) {
  product.c_row_stride = stride;
  MultiplyBlocks(a, kSide * a.row_stride, b_panels, product, result);
}

TM_AMX void RoundRows(const float* sums, int64_t rows, int64_t width, uint16_t* result,
                      int64_t stride) {
  for (int64_t row = 0; row < rows; ++row, sums += width, result += stride) {
    int64_t i = 0;
    for (; i + kTile <= width; i += kTile) {
      Store(_mm512_loadu_ps(sums + i), FirstLanes(kTile), false, result + i);
    }
    const __mmask16 rest = FirstLanes(width - i);
    if (i < width) Store(_mm512_maskz_loadu_ps(rest, sums + i), rest, false, result + i);
  }
}

}  // namespace trainmark::cpu::amx
