// Batch norm + ReLU + a 3x3 max pool of stride 2, without the tensor in between. That tensor is
// four times the size of the result, and LibTorch's indices would be as large again.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_POOLED_NORM_H_
#define TRAINMARK_COMMON_KERNELS_GPU_POOLED_NORM_H_

#include <cmath>
#include <cstdint>

#include "common/kernels/gpu/batch_norm.h"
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

  // Of the input, or with `pooled` of the output. A tensor has fewer than 2^32 packs.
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
struct alignas(8) Winners {
  static constexpr uint8_t kNone = 255;  // The ReLU stopped all nine.

  uint8_t of_channel[kPackSize];
};

// With a thread for each pack of the output.
template <typename T>
struct NormalizeAndPool {
  TM_DEVICE void Run(Place place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= count) return;
    const auto [image, row, column, pack] = windows.Locate(index, /*pooled=*/true);
    const Affine affine = norm.AffineOf(pack);
    Pack<float> best = {};
    uint32_t spots = 0;  // Four bits for each channel, which spare seven registers. 0 is none.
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
        // A NaN wins, so that a run that diverges shows it.
        if (value > best[i] || std::isnan(value)) {
          best.values[i] = value;
          spots = (spots & ~(15u << 4 * i)) | (spot + 1u) << 4 * i;
        }
      }
    }
    Pack<T> out;
    Winners won;
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      out.Set(i, best[i]);
      const uint32_t spot = spots >> 4 * i & 15;
      won.of_channel[i] = spot == 0 ? Winners::kNone : spot - 1;
    }
    y[index] = out;
    if (winners != nullptr) winners[index] = won;
  }

  PoolWindows windows;
  int64_t count;
  Norm<T> norm;
  Pack<T>* y;
  Winners* winners;  // Null if there will be no backward.
};

// A pixel's g is the sum of the gradients of the windows that it won, which are at most four.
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
      const Winners won = winners[place];
      const typename DenseSource<T>::Loaded dy = pooled.Load(place);
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        if (won.of_channel[i] == 3 * down + across) loaded.sums.values[i] += dy.g(i);
      }
    }
    return loaded;
  }

  PoolWindows windows;
  DenseSource<T> pooled;
  const Winners* winners;
};

template <typename T>
using SumPooledGradient = SumStrips<GradientTerms<T, PooledSource<T>>>;
template <typename T>
using PooledInputGradient = InputGradients<T, PooledSource<T>, 1>;

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_POOLED_NORM_H_
