// GPU kernels that fuse batch norm, ReLU and a 3x3 max pool of stride 2, without storing the input
// of the pool. That tensor is four times the size of the result, and LibTorch's pooling indices
// would be as large again.

#ifndef TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_POOL_H_
#define TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_POOL_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/batch_norm/gpu.h"
#include "common/kernels/gpu/channels.h"
#include "common/kernels/gpu/gated_gradient.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

// The window of output (y, x) starts at input (2 * y - top, 2 * x - left).
struct PoolWindows {
  struct Position {
    uint32_t image;
    int y;
    int x;
    int pack;
  };

  // Returns the position of pack `index` in the input, or in the output if `pooled` is true. A
  // tensor must have fewer than 2^32 packs.
  TM_DEVICE Position Locate(uint32_t index, bool pooled) const {
    const uint32_t columns = pooled ? pooled_width() : width;
    const uint32_t rows = pooled ? pooled_height() : height;
    const uint32_t pixel = index / packs;
    return {pixel / columns / rows, static_cast<int>(pixel / columns % rows),
            static_cast<int>(pixel % columns), static_cast<int>(index % packs)};
  }

  TM_DEVICE int pooled_height() const { return (height + 1) / 2; }
  TM_DEVICE int pooled_width() const { return (width + 1) / 2; }

  int height;
  int width;
  uint32_t packs;
  int top;
  int left;
};

// For each channel of a pack: which of its window's nine pixels was the largest.
struct alignas(8) PoolArgmax {
  static constexpr uint8_t kNone = 255;  // None of the nine values was positive.

  uint8_t of_channel[kPackSize];
};

// Launch this with one thread for each pack of the output.
template <typename T>
struct NormalizeAndPool {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= count) return;
    const auto [image, row, column, pack] = windows.Locate(index, /*pooled=*/true);
    const Affine affine = norm.AffineOf(pack);
    Pack<float> best = {};
    // Four bits for each channel: 1 + the position of the maximum, or 0 for none. Packing them
    // saves seven registers.
    uint32_t spots = 0;
    TM_UNROLL
    for (int spot = 0; spot < 9; ++spot) {
      const int in_y = 2 * row - windows.top + spot / 3;
      const int in_x = 2 * column - windows.left + spot % 3;
      if (in_y < 0 || in_y >= windows.height || in_x < 0 || in_x >= windows.width) continue;
      const int64_t pixel = (int64_t{image} * windows.height + in_y) * windows.width + in_x;
      const Pack<T> values = norm.x[pixel * windows.packs + pack];
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        const float value = affine.Apply(i, values[i]);
        // A NaN counts as the maximum, so that divergence stays visible.
        if (value > best[i] || std::isnan(value)) {
          best.values[i] = value;
          spots = (spots & ~(15u << 4 * i)) | (spot + 1u) << 4 * i;
        }
      }
    }
    Pack<T> out;
    PoolArgmax maxima;
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      out.Set(i, best[i]);
      const uint32_t spot = spots >> 4 * i & 15;
      maxima.of_channel[i] = spot == 0 ? PoolArgmax::kNone : spot - 1;
    }
    y[index] = out;
    if (argmax != nullptr) argmax[index] = maxima;
  }

  PoolWindows windows;
  int64_t count;
  Norm<T> norm;
  Pack<T>* y;
  PoolArgmax* argmax;  // Null if there will be no backward.
};

// A source of g (see gpu/gated_gradient.h). A pixel's g is the sum of the gradients of the windows
// in which the pixel was the maximum. There are at most four such windows.
template <typename T>
struct PooledSource {
  struct Loaded {
    TM_DEVICE float g(int i) const { return sums[i]; }

    Pack<float> sums;
  };

  TM_DEVICE Loaded Load(int64_t index) const {
    const auto [image, y, x, pack] = windows.Locate(index, /*pooled=*/false);
    Loaded loaded = {};
    TM_UNROLL
    for (int candidate = 0; candidate < 4; ++candidate) {
      const int row = (y + windows.top) / 2 - candidate / 2;
      const int column = (x + windows.left) / 2 - candidate % 2;
      const int down = y + windows.top - 2 * row;
      const int across = x + windows.left - 2 * column;
      if (row < 0 || row >= windows.pooled_height() || down > 2 || column < 0 ||
          column >= windows.pooled_width() || across > 2) {
        continue;
      }
      const int64_t pixel =
          (int64_t{image} * windows.pooled_height() + row) * windows.pooled_width() + column;
      const int64_t place = pixel * windows.packs + pack;
      const PoolArgmax maxima = argmax[place];
      const typename DenseSource<T>::Loaded dy = pooled.Load(place);
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        if (maxima.of_channel[i] == 3 * down + across) loaded.sums.values[i] += dy.g(i);
      }
    }
    return loaded;
  }

  PoolWindows windows;
  DenseSource<T> pooled;
  const PoolArgmax* argmax;
};

template <typename T>
using SumPooledGradient = SumStrips<GradientTerms<T, PooledSource<T>>>;
template <typename T>
using PooledInputGradient = InputGradients<T, PooledSource<T>, 1>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_BATCH_NORM_GPU_POOL_H_
