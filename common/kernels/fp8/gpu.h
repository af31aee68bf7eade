// The GPU kernels of cast.h.

#ifndef TRAINMARK_COMMON_KERNELS_FP8_GPU_H_
#define TRAINMARK_COMMON_KERNELS_FP8_GPU_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

#ifdef __CUDACC__
#include <cuda_fp8.h>
#endif

namespace trainmark::gpu {

// The largest finite value of e5m2 or of e4m3.
constexpr float Fp8Limit(bool is_e5m2) { return is_e5m2 ? 57344 : 448; }

// Keeps the scale of a matrix of zeros finite.
inline constexpr float kLeastLargest = 1e-30f;

// Rounds to the nearest finite value, with ties to even.
#ifdef __CUDACC__
TM_DEVICE uint8_t ToFp8(float value, bool is_e5m2) {
  return is_e5m2 ? __nv_cvt_float_to_fp8(value, __NV_SATFINITE, __NV_E5M2)
                 : __nv_cvt_float_to_fp8(value, __NV_SATFINITE, __NV_E4M3);
}
#else
inline uint8_t ToFp8(float value, bool is_e5m2) {
  if (std::isnan(value)) return 0x7F;
  const int mantissa_bits = is_e5m2 ? 2 : 3;
  const int least_exponent = is_e5m2 ? -14 : -6;
  const float size = std::min(std::abs(value), Fp8Limit(is_e5m2));
  const int exponent = std::max((std::bit_cast<int>(size) >> 23) - 127, least_exponent);
  // The leading one of a normal number, and any carry from rounding, add to the exponent's bits.
  const int steps = std::lrint(std::ldexp(size, mantissa_bits - exponent));
  return (std::signbit(value) ? 0x80 : 0) |
         (((exponent - least_exponent) << mantissa_bits) + steps);
}
#endif

// Raises `largest`, which starts at zero, to the largest magnitude. A NaN is passed over.
template <typename T>
struct FindLargest {
  static constexpr int kPhases = 3;
  static constexpr int kTeam = 16;  // The block's results are merged in two rounds of this many.

  struct Shared {
    float per_thread[kThreads];
    float per_team[kTeam];
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    float most = 0;
    if (phase == 0) {
      const int64_t stride = int64_t{blocks} * kThreads;
      for (int64_t pack = place.block * kThreads + place.thread; pack < packs; pack += stride) {
        const Pack<T> values = input[pack];
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) most = std::fmax(most, std::abs(values[i]));
      }
      shared.per_thread[place.thread] = most;
    } else if (phase == 1 && place.thread < kTeam) {
      for (int i = place.thread; i < kThreads; i += kTeam)
        most = std::fmax(most, shared.per_thread[i]);
      shared.per_team[place.thread] = most;
    } else if (phase == 2 && place.thread == 0) {
      for (const float one : shared.per_team) most = std::fmax(most, one);
      AtomicMax(most, *largest);
    }
  }

  int64_t packs;
  int blocks;
  const Pack<T>* input;
  float* largest;
};

// Adjacent FP8 values, which a GPU stores at once.
template <int kCount>
struct alignas(kCount) Fp8Bytes {
  uint8_t bytes[kCount];
};

inline constexpr int kFp8Tile = 64;

// Launch a block for each square tile, in row-major order. The transpose goes through shared
// memory, so that both layouts are written in runs of 64 bytes.
template <typename T>
struct CastTiles {
  static constexpr int kPhases = 2;

  struct Shared {
    // The padding spreads a column over the banks.
    uint8_t tile[kFp8Tile][kFp8Tile + 4];
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const int tiles_across = (columns + kFp8Tile - 1) / kFp8Tile;
    const int64_t top = int64_t{place.block / tiles_across} * kFp8Tile;
    const int left = place.block % tiles_across * kFp8Tile;
    if (phase == 0) {
      const float factor = Fp8Limit(is_e5m2) / std::fmax(*largest, float{kLeastLargest});
      if (place.block == 0 && place.thread == 0) *scale = 1 / factor;
      Cast(top, left, place.thread, factor, shared);
    } else if (transposed != nullptr) {
      Transpose(top, left, place.thread, shared);
    }
  }

  TM_DEVICE void Cast(int64_t top, int left, int thread, float factor, Shared& shared) const {
    constexpr int kPacksInRow = kFp8Tile / kPackSize;
    const int column = thread % kPacksInRow * kPackSize;
    if (left + column >= columns) return;
    TM_UNROLL
    for (int first_row = 0; first_row < kFp8Tile; first_row += kThreads / kPacksInRow) {
      const int row = first_row + thread / kPacksInRow;
      Fp8Bytes<kPackSize> cast = {};
      if (top + row < rows) {
        const int64_t pack = ((top + row) * columns + left + column) / kPackSize;
        const Pack<T> wide = input[pack];
        TM_UNROLL
        for (int i = 0; i < kPackSize; ++i) cast.bytes[i] = ToFp8(wide[i] * factor, is_e5m2);
        if (values != nullptr) values[pack] = cast;
      }
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) shared.tile[row][column + i] = cast.bytes[i];
    }
  }

  TM_DEVICE void Transpose(int64_t top, int left, int thread, const Shared& shared) const {
    constexpr int kRun = 16;
    const int column = thread / (kFp8Tile / kRun);
    const int row = thread % (kFp8Tile / kRun) * kRun;
    if (left + column >= columns || top + row >= padded_rows) return;
    Fp8Bytes<kRun> run;
    TM_UNROLL
    for (int i = 0; i < kRun; ++i) run.bytes[i] = shared.tile[row + i][column];
    transposed[((left + column) * padded_rows + top + row) / kRun] = run;
  }

  int64_t rows;
  int64_t padded_rows;
  int columns;
  bool is_e5m2;
  const Pack<T>* input;
  const float* largest;
  Fp8Bytes<8>* values;       // May be null.
  Fp8Bytes<16>* transposed;  // May be null.
  float* scale;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_FP8_GPU_H_
