// A stable radix sort of the uses whose rows this rank holds. Shapes are fixed, so a rank that
// holds an eighth of a table still receives all of that table's ids. Only the device knows how many
// of them are the rank's own, and LibTorch's sort cannot read its length from the device.
//
// Each pass counts the digits in each tile, takes their prefix sum with LibTorch, and scatters the
// uses. The first pass reads the raw ids and drops those of other ranks, so later passes skip them.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/dlrm/kernels/gpu_rows.h"

namespace trainmark::gpu {

inline constexpr int kDigitBits = 5;
inline constexpr int kDigits = 1 << kDigitBits;
// A thread handles consecutive uses, and the uses of one block are a tile.
inline constexpr int kUsesPerThread = 16;
inline constexpr int kUsesPerTile = kThreads * kUsesPerThread;

// The output of an earlier pass, with the same interface as UsesOfIds.
struct ListedUses {
  TM_DEVICE int64_t size() const { return *count; }
  TM_DEVICE Use At(int64_t i) const { return {rows[i], bag_indices[i]}; }

  const int32_t* count;
  const int32_t* rows;
  const int32_t* bag_indices;
};

// A histogram of digits for each thread of a block, so that threads can scatter without atomics.
struct DigitCounts {
  // The threads form groups, and each pair of a digit and a group is summed by one thread.
  static constexpr int kGroups = kThreads / kDigits;
  static constexpr int kGroupSize = kThreads / kGroups;

  TM_DEVICE uint16_t& Of(int digit, int thread) {
    return per_thread[digit * kGroups + thread / kGroupSize][thread % kGroupSize];
  }

  // Two columns of padding avoid bank conflicts in shared memory.
  uint16_t per_thread[kThreads][kGroupSize + 2];
  int32_t per_group[kThreads];
};

// The state and code that CountDigits and ScatterByDigit share. Both launch a block for every tile
// that the list could fill.
template <typename List>
struct DigitPass {
  TM_DEVICE bool HasUses(ThreadIndex place) const {
    return int64_t{place.block} * kUsesPerTile < list.size();
  }

  // Calls `take(digit, use)` for each of the thread's uses, in order.
  template <typename Take>
  TM_DEVICE void ForEachUse(ThreadIndex place, Take take) const {
    const int64_t first = int64_t{place.block} * kUsesPerTile + place.thread * kUsesPerThread;
    const int64_t end = std::min(first + kUsesPerThread, list.size());
    for (int64_t i = first; i < end; ++i) {
      const Use use = list.At(i);
      if (use.row >= 0) take((use.row >> shift) % kDigits, use);
    }
  }

  // The first two phases of both kernels.
  TM_DEVICE void Count(int phase, ThreadIndex place, DigitCounts& counts) const {
    if (phase == 0) {
      for (int digit = 0; digit < kDigits; ++digit) counts.Of(digit, place.thread) = 0;
      ForEachUse(place, [&](int digit, Use /*use*/) { ++counts.Of(digit, place.thread); });
      return;
    }
    int32_t total = 0;
    for (int i = 0; i < DigitCounts::kGroupSize; ++i) total += counts.per_thread[place.thread][i];
    counts.per_group[place.thread] = total;
  }

  List list;
  int shift;
  int tiles;
};

template <typename List>
struct CountDigits {
  static constexpr int kPhases = 3;
  using Shared = DigitCounts;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    const bool has_uses = pass.HasUses(place);
    if (phase < 2) {
      if (has_uses) pass.Count(phase, place, shared);
    } else if (place.thread < kDigits) {
      int32_t total = 0;
      for (int group = 0; has_uses && group < Shared::kGroups; ++group) {
        total += shared.per_group[place.thread * Shared::kGroups + group];
      }
      counts[place.thread * pass.tiles + place.block] = total;
    }
  }

  DigitPass<List> pass;
  int32_t* counts;  // [kDigits, tiles]
};

template <typename List>
struct ScatterByDigit {
  static constexpr int kPhases = 4;
  using Shared = DigitCounts;

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
    if (!pass.HasUses(place)) return;
    if (phase < 2) {
      pass.Count(phase, place, shared);
    } else if (phase == 2) {
      // An exclusive scan: each count becomes the number of uses with that digit in earlier
      // threads.
      int32_t before = 0;
      for (int group = place.thread % Shared::kGroups; group > 0; --group) {
        before += shared.per_group[place.thread - group];
      }
      for (int i = 0; i < Shared::kGroupSize; ++i) {
        uint16_t& count = shared.per_thread[place.thread][i];
        const int32_t own = count;
        count = before;
        before += own;
      }
    } else {
      pass.ForEachUse(place, [&](int digit, Use use) {
        const int run = digit * pass.tiles + place.block;
        const int32_t to = (run == 0 ? 0 : ends[run - 1]) + shared.Of(digit, place.thread)++;
        rows[to] = use.row;
        bag_indices[to] = use.bag_index;
      });
    }
  }

  DigitPass<List> pass;
  const int32_t* ends;  // The inclusive prefix sum of CountDigits::counts.
  int32_t* rows;
  int32_t* bag_indices;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_
