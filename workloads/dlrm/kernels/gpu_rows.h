// Embeddings on a GPU. A thread takes one pack of one row, and every shape follows from the
// batch's.
//
// The update lists each use of a row, and has the list sorted by row. The thread of a row's first
// use then adds up the gradients of all its uses, in a fixed order and without atomics. A row of a
// small table may have a million uses, so the list is cut into chunks, and what a chunk carries on
// from the one before is added up beforehand.

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "workloads/dlrm/kernels/bags.h"
#include "workloads/dlrm/kernels/gpu_update.h"

namespace trainmark::gpu {

inline constexpr int64_t kUsesPerChunk = 64;

// A thread's item, and its pack among the item's `packs`.
struct Part {
  TM_DEVICE Part(Place place, int packs)
      : item((int64_t{place.block} * kThreads + place.thread) / packs),
        pack(static_cast<int>(int64_t{place.block} * kThreads + place.thread - item * packs)) {}

  int64_t item;
  int pack;
};

template <typename T>
TM_DEVICE void AddTo(Pack<float>& sum, Pack<T> values) {
  TM_UNROLL
  for (int i = 0; i < kPackSize; ++i) sum.values[i] += values[i];
}

struct Ids {
  TM_DEVICE int32_t RowOf(int64_t sample, const dlrm::Bag& bag, int i) const {
    return bag.Find(data[sample * columns + bag.first_column + i]);
  }

  const int32_t* data;
  int64_t samples;
  int columns;
};

// Items go bag by bag, so that the threads of a warp have bags of one size.
template <typename T>
struct SumBags {
  TM_DEVICE void Run(Place place) const {
    const auto [item, pack] = Part(place, packs);
    if (item >= bags.count * ids.samples) return;
    const int64_t sample = item % ids.samples;
    const dlrm::Bag& bag = bags.at[item / ids.samples];
    Pack<float> sum = {};
    for (int i = 0; i < bag.size; ++i) {
      const int64_t row = ids.RowOf(sample, bag, i);
      if (row >= 0) AddTo(sum, weight[row * packs + pack]);
    }
    Pack<T> narrow;
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) narrow.Set(i, sum[i]);
    sums[(sample * bags.count + item / ids.samples) * packs + pack] = narrow;
  }

  dlrm::Bags bags;
  Ids ids;
  int packs;
  const Pack<float>* weight;
  Pack<T>* sums;
};

// For each id: its row, or -1, and which of the batch's bags it is in.
struct ListUses {
  TM_DEVICE void Run(Place place) const {
    auto [sample, i] = Part(place, bags.ids);
    if (sample >= ids.samples) return;
    const int64_t use = sample * bags.ids + i;
    int bag = 0;
    while (i >= bags.at[bag].size) i -= bags.at[bag++].size;
    rows[use] = ids.RowOf(sample, bags.at[bag], i);
    sources[use] = static_cast<int32_t>(sample * bags.count + bag);
  }

  dlrm::Bags bags;
  Ids ids;
  int32_t* rows;
  int32_t* sources;
};

template <typename T>
struct SortedUses {
  TM_DEVICE bool IsFirstOfRow(int64_t use) const {
    return use < count && rows[use] >= 0 && (use == 0 || rows[use - 1] != rows[use]);
  }

  // Of one row's uses, from `first` to at most the end of its chunk.
  TM_DEVICE Pack<float> SumInChunk(int64_t first, int pack) const {
    const int64_t end = std::min(count, (first / kUsesPerChunk + 1) * kUsesPerChunk);
    Pack<float> sum = {};
    for (int64_t use = first; use < end && rows[use] == rows[first]; ++use) {
      AddTo(sum, gradient[int64_t{sources[use]} * packs + pack]);
    }
    return sum;
  }

  TM_DEVICE Pack<float> SumOfRow(int64_t first, int pack) const {
    Pack<float> sum = SumInChunk(first, pack);
    for (int64_t chunk = first / kUsesPerChunk + 1;
         chunk * kUsesPerChunk < count && rows[chunk * kUsesPerChunk] == rows[first]; ++chunk) {
      AddTo(sum, carries[chunk * packs + pack]);
    }
    return sum;
  }

  int64_t count;
  int packs;
  const int32_t* rows;
  const int32_t* sources;
  const Pack<T>* gradient;
  Pack<float>* carries;  // A row for each chunk.
};

template <typename T>
struct SumCarries {
  TM_DEVICE void Run(Place place) const {
    const auto [chunk, pack] = Part(place, uses.packs);
    const int64_t first = chunk * kUsesPerChunk;
    if (first >= uses.count || uses.rows[first] < 0 || uses.IsFirstOfRow(first)) return;
    uses.carries[chunk * uses.packs + pack] = uses.SumInChunk(first, pack);
  }

  SortedUses<T> uses;
};

template <typename T>
struct UpdateRows {
  TM_DEVICE void Run(Place place) const {
    const auto [use, pack] = Part(place, uses.packs);
    if (!*rule.apply || !uses.IsFirstOfRow(use)) return;
    const int64_t index = int64_t{uses.rows[use]} * uses.packs + pack;
    const bool adagrad = squares != nullptr;
    Pack<float> new_weight = weight[index];
    Pack<float> new_squares = {};
    if (adagrad) new_squares = squares[index];
    const Pack<float> sum = uses.SumOfRow(use, pack);
    TM_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      rule.Step(adagrad, sum[i], new_weight.values[i], new_squares.values[i]);
    }
    weight[index] = new_weight;
    if (adagrad) squares[index] = new_squares;
  }

  SortedUses<T> uses;
  Rule rule;
  Pack<float>* weight;
  Pack<float>* squares;  // Null for SGD.
};

// Each item is a chunk, and gives the squared length of the gradients of the rows that start in it.
template <typename T>
struct MeasureRows {
  TM_DEVICE void Run(Place place) const {
    const auto [chunk, pack] = Part(place, uses.packs);
    const int64_t end = std::min(uses.count, (chunk + 1) * kUsesPerChunk);
    if (chunk * kUsesPerChunk >= end) return;
    float total = 0;
    for (int64_t use = chunk * kUsesPerChunk; use < end; ++use) {
      if (!uses.IsFirstOfRow(use)) continue;
      const Pack<float> sum = uses.SumOfRow(use, pack);
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) total += sum[i] * sum[i];
    }
    totals[chunk * uses.packs + pack] = total;
  }

  SortedUses<T> uses;
  float* totals;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_
