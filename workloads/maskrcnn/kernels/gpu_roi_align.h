// The GPU kernels for the forward and backward passes of RoiAlign (see roi_align.h).

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_ROI_ALIGN_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_ROI_ALIGN_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "workloads/maskrcnn/kernels/bins.h"

namespace trainmark::gpu {

inline constexpr int kMaxLevels = 8;
inline constexpr int kMaxRegionSets = 3;

// A weighted sum of packs of channels, accumulated in fp32.
struct PackSum {
  template <typename Values>
  TM_DEVICE void Add(float weight, const Values values) {
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) sums[i] += weight * values[i];
  }

  template <typename T>
  TM_DEVICE Pack<T> As() const {
    Pack<T> pack;
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) pack.Set(i, sums[i]);
    return pack;
  }

  TM_DEVICE float operator[](int i) const { return sums[i]; }

  float sums[kPackSize] = {};
};

// A thread for each pack of the output.
template <typename T>
struct PoolRegions {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    const int bin = index / packs;
    const int region = bin / (regions.bins * regions.bins);
    if (region >= regions.count) return;
    PackSum sum;
    if (regions.levels[region] >= 0) {
      const maskrcnn::LevelView level = levels[regions.levels[region]];
      const maskrcnn::BinAxis rows = regions.Rows(region, level);
      const maskrcnn::BinAxis columns = regions.Columns(region, level);
      const Pack<T>* image = static_cast<const Pack<T>*>(level.data) + index % packs +
                             regions.images[region] * level.height * level.width * packs;
      const auto at = [&](int y, int x) { return image[(y * level.width + x) * packs]; };
      for (int i = 0; i < regions.samples; ++i) {
        const maskrcnn::Tap y = rows.At(bin / regions.bins % regions.bins, i);
        for (int j = 0; j < regions.samples; ++j) {
          const maskrcnn::Tap x = columns.At(bin % regions.bins, j);
          sum.Add(y.low_weight * x.low_weight, at(y.low, x.low));
          sum.Add(y.low_weight * x.high_weight, at(y.low, x.high));
          sum.Add(y.high_weight * x.low_weight, at(y.high, x.low));
          sum.Add(y.high_weight * x.high_weight, at(y.high, x.high));
        }
      }
    }
    static_cast<Pack<T>*>(regions.pooled)[index] = sum.As<T>();
  }

  maskrcnn::LevelView levels[kMaxLevels];
  maskrcnn::RegionsView regions;
  int packs;  // The number of packs of channels in a pixel.
};

// Computes the gradient of one level, with a block for each tile of each image. Each pixel gathers
// from the regions in a fixed order, so the kernel needs no atomic additions and no zeroed memory,
// and is deterministic.
//
// The image's regions are divided among the threads. In phase 0, each thread records whether any
// region of its share touches the tile. In phase 1, each thread sums one column of the tile, for
// one pack of channels at a time.
template <typename T>
struct GatherLevelGradient {
  static constexpr int kPhases = 2;
  static constexpr int kLanes = 32;
  static constexpr int kTileWidth = kThreads / kLanes;
  static constexpr int kTileHeight = 4;

  struct Shared {
    // The flags are read eight at a time, since most are false.
    alignas(8) bool reached[kMaxRegionSets][kThreads];
  };

  struct Tile {
    int image;
    int top;
    int left;
  };

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const Tile tile = {place.block / (tiles_x * tiles_y),
                       place.block / tiles_x % tiles_y * kTileHeight,
                       place.block % tiles_x * kTileWidth};
    if (phase == 0) {
      for (int set = 0; set < set_count; ++set) {
        bool reached = false;
        ForShare(sets[set], tile, place.thread, [&](int /*region*/) { reached = true; });
        shared.reached[set][place.thread] = reached;
      }
      return;
    }
    const int x = tile.left + place.thread / kLanes;
    for (int pack = place.thread % kLanes; pack < packs && x < level.width; pack += kLanes) {
      PackSum sums[kTileHeight];
      for (int set = 0; set < set_count; ++set) {
        ForEachTrue(shared.reached[set], [&](int share) {
          ForShare(sets[set], tile, share,
                   [&](int region) { AddRegion(sets[set], region, tile.top, x, pack, sums); });
        });
      }
      TM_UNROLL
      for (int i = 0; i < kTileHeight; ++i) {
        const int64_t pixel = (int64_t{tile.image} * level.height + tile.top + i) * level.width + x;
        if (tile.top + i >= level.height) continue;
        static_cast<Pack<T>*>(level.data)[pixel * packs + pack] = sums[i].template As<T>();
      }
    }
  }

  template <typename Visit>
  TM_DEVICE static void ForEachTrue(const bool (&flags)[kThreads], Visit visit) {
    for (int first = 0; first < kThreads; first += sizeof(uint64_t)) {
      uint64_t eight = 0;
      memcpy(&eight, __builtin_assume_aligned(&flags[first], sizeof eight), sizeof eight);
      for (int i = first; eight != 0; ++i, eight >>= 8) {
        if ((eight & 1) != 0) visit(i);
      }
    }
  }

  // Calls `visit` for each region in one thread's share that is on this level and touches the tile.
  template <typename Visit>
  TM_DEVICE void ForShare(const maskrcnn::RegionsView& set, Tile tile, int share,
                          Visit visit) const {
    const int end = set.starts[tile.image + 1];
    for (int region = set.starts[tile.image] + share; region < end; region += kThreads) {
      if (set.levels[region] == level_index &&
          set.Rows(region, level).Reaches(tile.top, tile.top + kTileHeight - 1) &&
          set.Columns(region, level).Reaches(tile.left, tile.left + kTileWidth - 1)) {
        visit(region);
      }
    }
  }

  TM_DEVICE void AddRegion(const maskrcnn::RegionsView& set, int region, int top, int x, int pack,
                           PackSum (&sums)[kTileHeight]) const {
    const maskrcnn::BinAxis rows = set.Rows(region, level);
    const maskrcnn::BinAxis columns = set.Columns(region, level);
    const Pack<T>* gradient = static_cast<const Pack<T>*>(set.pooled) +
                              int64_t{region} * set.bins * set.bins * packs + pack;
    const int first = columns.FirstBin(x);
    const int end = columns.EndBin(x);
    const int end_row = first < end ? rows.EndBin(top + kTileHeight - 1) : 0;
    for (int row = rows.FirstBin(top); row < end_row; ++row) {
      PackSum of_row;
      for (int column = first; column < end; ++column) {
        of_row.Add(columns.WeightOf(x, column), gradient[(row * set.bins + column) * packs]);
      }
      TM_UNROLL
      for (int i = 0; i < kTileHeight; ++i) sums[i].Add(rows.WeightOf(top + i, row), of_row);
    }
  }

  maskrcnn::LevelView level;
  int level_index;
  int tiles_x;
  int tiles_y;
  int packs;
  int set_count;
  maskrcnn::RegionsView sets[kMaxRegionSets];
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_ROI_ALIGN_H_
