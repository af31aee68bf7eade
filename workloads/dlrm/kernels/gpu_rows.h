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

// One id of the batch: its row, or -1, and which of the batch's bags it is in.
struct Use {
  int32_t row;
  int32_t source;
};

// The uses of a batch, sample by sample. There are fewer than 2^31.
struct UsesOfIds {
  TM_DEVICE int64_t size() const { return ids.samples * bags.ids; }

  TM_DEVICE Use At(int32_t use) const {
    const int32_t sample = use / bags.ids;
    int i = use % bags.ids;
    int bag = 0;
    while (i >= bags.at[bag].size) i -= bags.at[bag++].size;
    return {ids.RowOf(sample, bags.at[bag], i), sample * bags.count + bag};
  }

  dlrm::Bags bags;
  Ids ids;
};

struct ListUses {
  TM_DEVICE void Run(Place place) const {
    const int64_t i = int64_t{place.block} * kThreads + place.thread;
    if (i >= uses.size()) return;
    const Use use = uses.At(i);
    rows[i] = use.row;
    sources[i] = use.source;
  }

  UsesOfIds uses;
  int32_t* rows;
  int32_t* sources;
};

template <typename T>
struct SortedUses {
  TM_DEVICE bool IsFirstOfRow(int64_t use) const {
    return rows[use] >= 0 && (use == 0 || rows[use - 1] != rows[use]);
  }

  TM_DEVICE int64_t EndOf(int64_t chunk) const {
    return std::min<int64_t>(*count, (chunk + 1) * kUsesPerChunk);
  }

  // Of one row's uses, from `first` to at most the end of its chunk.
  TM_DEVICE Pack<float> SumInChunk(int64_t first, int pack) const {
    const int64_t end = EndOf(first / kUsesPerChunk);
    Pack<float> sum = {};
    for (int64_t use = first; use < end && rows[use] == rows[first]; ++use) {
      AddTo(sum, gradient[int64_t{sources[use]} * packs + pack]);
    }
    return sum;
  }

  TM_DEVICE Pack<float> SumOfRow(int64_t first, int pack) const {
    Pack<float> sum = SumInChunk(first, pack);
    for (int64_t chunk = first / kUsesPerChunk + 1;
         chunk * kUsesPerChunk < *count && rows[chunk * kUsesPerChunk] == rows[first]; ++chunk) {
      AddTo(sum, carries[chunk * packs + pack]);
    }
    return sum;
  }

  const int32_t* count;
  int64_t chunks_at_once;  // How many a launch has threads for.
  int packs;
  const int32_t* rows;
  const int32_t* sources;
  const Pack<T>* gradient;
  Pack<float>* carries;  // A row for each chunk.
};

template <typename T>
struct SumCarries {
  TM_DEVICE void Run(Place place) const {
    auto [chunk, pack] = Part(place, uses.packs);
    if (chunk >= uses.chunks_at_once) return;
    for (; chunk * kUsesPerChunk < *uses.count; chunk += uses.chunks_at_once) {
      const int64_t first = chunk * kUsesPerChunk;
      if (uses.rows[first] < 0 || uses.IsFirstOfRow(first)) continue;
      uses.carries[chunk * uses.packs + pack] = uses.SumInChunk(first, pack);
    }
  }

  SortedUses<T> uses;
};

template <typename T>
struct UpdateRows {
  TM_DEVICE void Run(Place place) const {
    const int64_t at_once = uses.chunks_at_once * kUsesPerChunk;
    auto [use, pack] = Part(place, uses.packs);
    if (!*rule.apply || use >= at_once) return;
    for (; use < *uses.count; use += at_once) {
      if (uses.IsFirstOfRow(use)) Update(use, pack);
    }
  }

  TM_DEVICE void Update(int64_t use, int pack) const {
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

// The items take turns at the uses, and each adds up the squared gradients of the rows that it
// meets.
template <typename T>
struct MeasureRows {
  TM_DEVICE void Run(Place place) const {
    const auto [item, pack] = Part(place, uses.packs);
    if (item >= uses.chunks_at_once) return;
    float total = 0;
    for (int64_t use = item; use < *uses.count; use += uses.chunks_at_once) {
      if (!uses.IsFirstOfRow(use)) continue;
      const Pack<float> sum = uses.SumOfRow(use, pack);
      TM_UNROLL
      for (int i = 0; i < kPackSize; ++i) total += sum[i] * sum[i];
    }
    totals[item * uses.packs + pack] = total;
  }

  SortedUses<T> uses;
  float* totals;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_
