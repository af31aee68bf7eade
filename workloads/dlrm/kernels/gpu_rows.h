// The GPU kernels of embedding.h. Each thread handles one pack (kPackSize consecutive values) of
// one row, and all shapes depend only on the shape of the batch.
//
// A "use" is one occurrence of a row in the batch. The update lists all uses and sorts them by row.
// The thread at a row's first use then adds up the gradients of all that row's uses, in a fixed
// order and without atomics. A row of a small table may have a million uses, so the list is divided
// into chunks. If a chunk begins in the middle of a row's uses, SumCarries first adds up that row's
// uses within the chunk. This partial sum is the chunk's "carry".

#ifndef TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_
#define TRAINMARK_WORKLOADS_DLRM_KERNELS_GPU_ROWS_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/adagrad/gpu.h"
#include "common/kernels/gpu/kernel.h"
#include "common/kernels/gpu/storage.h"
#include "workloads/dlrm/kernels/bags.h"

namespace trainmark::gpu {

inline constexpr int64_t kUsesPerChunk = 64;

// Splits a thread's global index into a work item and one of that item's `packs` packs.
struct ItemAndPack {
  TM_DEVICE ItemAndPack(ThreadIndex place, int packs)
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

// An item is one bag of one sample. Items are ordered by bag and then by sample, so that the
// threads of a warp loop over bags of equal size.
template <typename T>
struct SumBags {
  TM_DEVICE void Run(ThreadIndex place) const {
    const auto [item, pack] = ItemAndPack(place, packs);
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

// One id of the batch. `row` is its matrix row, or -1 if another rank holds the row. `bag_index` is
// sample * bags.count + bag, which selects its gradient.
struct Use {
  int32_t row;
  int32_t bag_index;
};

// Enumerates a batch's uses, sample by sample. There must be fewer than 2^31.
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
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t i = int64_t{place.block} * kThreads + place.thread;
    if (i >= uses.size()) return;
    const Use use = uses.At(i);
    rows[i] = use.row;
    bag_indices[i] = use.bag_index;
  }

  UsesOfIds uses;
  int32_t* rows;
  int32_t* bag_indices;
};

template <typename T>
struct SortedUses {
  TM_DEVICE bool IsFirstOfRow(int64_t use) const {
    return rows[use] >= 0 && (use == 0 || rows[use - 1] != rows[use]);
  }

  TM_DEVICE int64_t EndOf(int64_t chunk) const {
    return std::min<int64_t>(*count, (chunk + 1) * kUsesPerChunk);
  }

  // Sums the gradients of one row's uses, from `first` to at most the end of the chunk.
  TM_DEVICE Pack<float> SumInChunk(int64_t first, int pack) const {
    const int64_t end = EndOf(first / kUsesPerChunk);
    Pack<float> sum = {};
    for (int64_t use = first; use < end && rows[use] == rows[first]; ++use) {
      AddTo(sum, gradient[int64_t{bag_indices[use]} * packs + pack]);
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
  int64_t chunks_at_once;  // The number of chunks that one launch has threads for.
  int packs;
  const int32_t* rows;
  const int32_t* bag_indices;
  const Pack<T>* gradient;
  Pack<float>* carries;  // [chunks, packs]
};

template <typename T>
struct SumCarries {
  TM_DEVICE void Run(ThreadIndex place) const {
    auto [chunk, pack] = ItemAndPack(place, uses.packs);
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
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t at_once = uses.chunks_at_once * kUsesPerChunk;
    auto [use, pack] = ItemAndPack(place, uses.packs);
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
  AdagradRule rule;
  Pack<float>* weight;
  Pack<float>* squares;  // Null for SGD.
};

// Computes partial sums of the rows' squared gradients. Each item strides through the uses, and
// adds a row when it meets that row's first use.
template <typename T>
struct MeasureRows {
  TM_DEVICE void Run(ThreadIndex place) const {
    const auto [item, pack] = ItemAndPack(place, uses.packs);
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
