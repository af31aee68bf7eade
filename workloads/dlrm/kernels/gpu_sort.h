// A stable radix sort of the uses of those rows that a rank has. A rank with an eighth of a table
// receives all of that table's ids, since shapes are fixed. How many are its own is known only on
// the device, where LibTorch's sort cannot take a length from.
//
// A pass counts the digits in each tile, has LibTorch add the counts up, and scatters. The first
// pass reads the ids themselves and drops those of other ranks, so no later one sees them.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/dlrm/kernels/gpu_rows.h"

namespace trainmark::gpu {

inline constexpr int kDigitBits = 5;
inline constexpr int kDigits = 1 << kDigitBits;
// A thread takes consecutive uses, and a block a tile of them.
inline constexpr int kUsesOfThread = 16;
inline constexpr int kUsesOfTile = kThreads * kUsesOfThread;

// What an earlier pass has written. It serves as a list of uses, as UsesOfIds does.
struct ListedUses {
  TM_DEVICE int64_t size() const { return *count; }
  TM_DEVICE Use At(int64_t i) const { return {rows[i], sources[i]}; }

  const int32_t* count;
  const int32_t* rows;
  const int32_t* sources;
};

// How often each thread of a block has each digit, so that it can place its uses without atomics.
struct DigitCounts {
  // The threads form groups, and each pair of a digit and a group is summed by one thread.
  static constexpr int kGroups = kThreads / kDigits;
  static constexpr int kGroupSize = kThreads / kGroups;

  TM_DEVICE uint16_t& Of(int digit, int thread) {
    return of_threads[digit * kGroups + thread / kGroupSize][thread % kGroupSize];
  }

  // Two more columns keep the rows in different banks of shared memory.
  uint16_t of_threads[kThreads][kGroupSize + 2];
  int32_t of_groups[kThreads];
};

// What the two kernels of a pass share. Each has a block for every tile that the list could fill.
template <typename List>
struct DigitPass {
  TM_DEVICE bool HasUses(Place place) const {
    return int64_t{place.block} * kUsesOfTile < list.size();
  }

  // Calls `take(digit, use)` for each of the thread's uses, in order.
  template <typename Take>
  TM_DEVICE void ForEachUse(Place place, Take take) const {
    const int64_t first = int64_t{place.block} * kUsesOfTile + place.thread * kUsesOfThread;
    const int64_t end = std::min(first + kUsesOfThread, list.size());
    for (int64_t i = first; i < end; ++i) {
      const Use use = list.At(i);
      if (use.row >= 0) take((use.row >> shift) % kDigits, use);
    }
  }

  // The first two phases of both kernels.
  TM_DEVICE void Count(int phase, Place place, DigitCounts& counts) const {
    if (phase == 0) {
      for (int digit = 0; digit < kDigits; ++digit) counts.Of(digit, place.thread) = 0;
      ForEachUse(place, [&](int digit, Use /*use*/) { ++counts.Of(digit, place.thread); });
      return;
    }
    int32_t total = 0;
    for (int i = 0; i < DigitCounts::kGroupSize; ++i) total += counts.of_threads[place.thread][i];
    counts.of_groups[place.thread] = total;
  }

  List list;
  int shift;
  int tiles;
};

template <typename List>
struct CountDigits {
  static constexpr int kPhases = 3;
  using Shared = DigitCounts;

  TM_DEVICE void Run(int phase, Place place, Shared& shared) const {
    const bool has_uses = pass.HasUses(place);
    if (phase < 2) {
      if (has_uses) pass.Count(phase, place, shared);
    } else if (place.thread < kDigits) {
      int32_t total = 0;
      for (int group = 0; has_uses && group < Shared::kGroups; ++group) {
        total += shared.of_groups[place.thread * Shared::kGroups + group];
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

  TM_DEVICE void Run(int phase, Place place, Shared& shared) const {
    if (!pass.HasUses(place)) return;
    if (phase < 2) {
      pass.Count(phase, place, shared);
    } else if (phase == 2) {
      // Each count becomes the number of uses with that digit in the threads before.
      int32_t before = 0;
      for (int group = place.thread % Shared::kGroups; group > 0; --group) {
        before += shared.of_groups[place.thread - group];
      }
      for (int i = 0; i < Shared::kGroupSize; ++i) {
        uint16_t& count = shared.of_threads[place.thread][i];
        const int32_t own = count;
        count = before;
        before += own;
      }
    } else {
      pass.ForEachUse(place, [&](int digit, Use use) {
        const int run = digit * pass.tiles + place.block;
        const int32_t to = (run == 0 ? 0 : ends[run - 1]) + shared.Of(digit, place.thread)++;
        rows[to] = use.row;
        sources[to] = use.source;
      });
    }
  }

  DigitPass<List> pass;
  const int32_t* ends;  // The running sum of the counts.
  int32_t* rows;
  int32_t* sources;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_SORT_H_
