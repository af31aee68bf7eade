// Building blocks for GPU kernels over channels-last activations, which are viewed as a matrix with
// a row of channels for each pixel.
//
// A pack is kPackSize adjacent channels. Each thread works on the same pack of every pixel that it
// visits, so the values for those channels stay in registers. Each block covers one tile, which is
// a range of adjacent packs, and one strip, which is a share of the pixels. Sums are added in an
// order that depends only on the shape, so they are bitwise reproducible on any card.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_CHANNELS_H_
#define TRAINMARK_COMMON_KERNELS_GPU_CHANNELS_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"

namespace trainmark::gpu {

struct Tiling {
  // `channels` is a multiple of kPackSize.
  static Tiling For(int64_t pixels, int channels) {
    constexpr int kWidest = kThreads / kPackSize;
    constexpr int kEnoughBlocks = 512;  // About four for each multiprocessor.
    const int packs = channels / kPackSize;
    const int columns = std::min(packs, kWidest);
    const int rows = kThreads / columns;
    const int tiles = (packs + columns - 1) / columns;
    const int strips =
        std::min<int64_t>((pixels + rows - 1) / rows, std::max(kEnoughBlocks / tiles, 1));
    return {pixels, channels, packs, columns, rows, tiles, strips};
  }

  // Returns a tiling with more strips, for an elementwise pass. Many short blocks leave less of the
  // card idle at the end of the launch.
  Tiling Finer() const {
    constexpr int kPacksPerThread = 16;
    Tiling finer = *this;
    finer.strips = std::max<int64_t>(strips, pixels / (rows * kPacksPerThread));
    return finer;
  }

  int blocks() const { return tiles * strips; }

  // Returns the index of the thread's pack within a pixel, or -1 if the thread has no work.
  TM_DEVICE int PackOf(ThreadIndex place) const {
    const int pack = place.block % tiles * columns + place.thread % columns;
    return place.thread < rows * columns && pack < packs ? pack : -1;
  }

  // Calls `use(index, load(index))` for each of the thread's packs. Several loads are issued before
  // their results are used, because one load at a time cannot saturate the memory bandwidth.
  template <typename Load, typename Use>
  TM_DEVICE void ForEachPack(ThreadIndex place, Load load, Use use) const {
    // Issue fewer loads if each is large, so that the results fit in registers.
    constexpr int kAhead = sizeof(load(0)) <= 64 ? 4 : 2;
    const int64_t end = pixels * packs;
    const int64_t step = int64_t{strips} * rows * packs;
    int64_t index = (int64_t{place.block / tiles} * rows + place.thread / columns) * packs;
    for (index += PackOf(place); index + (kAhead - 1) * step < end; index += kAhead * step) {
      decltype(load(index)) loaded[kAhead];
      TM_UNROLL
      for (int i = 0; i < kAhead; ++i) loaded[i] = load(index + i * step);
      TM_UNROLL
      for (int i = 0; i < kAhead; ++i) use(index + i * step, loaded[i]);
    }
    for (; index < end; index += step) use(index, load(index));
  }

  int64_t pixels;
  int channels;
  int packs;    // The number of packs in a pixel.
  int columns;  // The number of packs that a block covers.
  int rows;     // The number of pixels that a block handles at a time.
  int tiles;
  int strips;
};

// Two sums for one channel.
struct alignas(8) Sums {
  TM_DEVICE void Add(Sums other) {
    first += other.first;
    second += other.second;
  }

  float first;
  float second;
};

// The first stage of a per-channel sum over pixels, which sums each strip. Launch it with
// tiling.blocks() blocks. `terms` must have a method that adds up one thread's packs:
//   void Sum(const Tiling&, ThreadIndex, Sums (&)[kPackSize]) const
template <typename Terms>
struct SumStrips {
  static constexpr int kPhases = 2;
  struct Shared {
    Sums sums[kThreads * kPackSize];
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    if (phase == 0) {
      if (tiling.PackOf(place) < 0) return;
      Sums sums[kPackSize] = {};
      terms.Sum(tiling, place, sums);
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) shared.sums[place.thread * kPackSize + i] = sums[i];
      return;
    }
    const int width = tiling.columns * kPackSize;
    const int channel = place.block % tiling.tiles * width + place.thread;
    if (place.thread >= width || channel >= tiling.channels) return;
    Sums total = {};
    for (int row = 0; row < tiling.rows; ++row) total.Add(shared.sums[row * width + place.thread]);
    strip_sums[place.block / tiling.tiles * tiling.channels + channel] = total;
  }

  Tiling tiling;
  Terms terms;
  Sums* strip_sums;  // [strips, channels]
};

// The second stage, which adds up the strips. Launch it with tiling.packs blocks. `result` must
// have a method that receives each channel's total:
//   void Finish(const Tiling&, int channel, Sums total) const
template <typename Result>
struct FinishChannels {
  static constexpr int kPhases = 2;
  struct Shared {
    Sums sums[kThreads];
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    constexpr int kGroups = kThreads / kPackSize;
    const int channel = place.block * kPackSize + place.thread % kPackSize;
    Sums total = {};
    if (phase == 0) {
      for (int strip = place.thread / kPackSize; strip < strips; strip += kGroups) {
        total.Add(strip_sums[strip * tiling.channels + channel]);
      }
      shared.sums[place.thread] = total;
    } else if (place.thread < kPackSize) {
      for (int i = 0; i < kGroups; ++i) total.Add(shared.sums[i * kPackSize + place.thread]);
      result.Finish(tiling, channel, total);
    }
  }

  Tiling tiling;
  int strips;  // If this is 0, the totals are zero.
  const Sums* strip_sums;
  Result result;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_CHANNELS_H_
