// Suppression in two steps: which earlier boxes clash with each box, as bits; and a greedy scan.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::gpu {

inline constexpr int kWordBits = 64;

struct BoxLists {
  int count;  // Boxes in a list.
  int words;  // For a bit each.
  const maskrcnn::Corners* boxes;
  const bool* candidates;
  // [lists, words, count]. Written only for candidates, and up to the word of the box itself.
  uint64_t* clashes;
};

// A thread for each element of `clashes`.
struct FindClashes {
  TM_DEVICE void Run(Place place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= size) return;
    const int box = index % lists.count;
    const int first = index / lists.count % lists.words * kWordBits;
    const int64_t list = index / lists.count / lists.words * lists.count;
    if (first > box || !lists.candidates[list + box]) return;
    const maskrcnn::Corners own = lists.boxes[list + box];
    uint64_t bits = 0;
    for (int i = 0; i < std::min(box - first, int{kWordBits}); ++i) {
      if (Overlap(lists.boxes[list + first + i], own, extra) > threshold) bits |= uint64_t{1} << i;
    }
    lists.clashes[index] = bits;
  }

  BoxLists lists;
  int64_t size;
  float extra;
  float threshold;
};

// A block for each list. For each word of boxes, all threads test them against earlier words'
// survivors, and then one settles the clashes among them.
struct KeepSurvivors {
  static constexpr int kMostWords = 256;
  static constexpr int kShares = kThreads / kWordBits;

  struct Shared {
    uint64_t survivors[kMostWords];
    uint64_t within[kWordBits];
    bool out[kWordBits][kShares];
  };

  TM_DEVICE int phases() const { return 2 * lists.words + 1; }

  TM_DEVICE void Run(int phase, Place place, Shared& shared) const {
    const int word = phase / 2;
    if (word == lists.words) {
      for (int box = place.thread; box < lists.count; box += kThreads) {
        kept[int64_t{place.block} * lists.count + box] =
            (shared.survivors[box / kWordBits] >> box % kWordBits & 1) != 0;
      }
    } else if (phase % 2 == 0) {
      TestAgainstEarlier(word, place, shared);
    } else if (place.thread == 0) {
      uint64_t bits = 0;
      TM_UNROLL
      for (int i = 0; i < kWordBits; ++i) {
        bool out = (shared.within[i] & bits) != 0;
        for (int share = 0; share < kShares; ++share) out |= shared.out[i][share];
        if (!out) bits |= uint64_t{1} << i;
      }
      shared.survivors[word] = bits;
    }
  }

  TM_DEVICE void TestAgainstEarlier(int word, Place place, Shared& shared) const {
    const int i = place.thread % kWordBits;
    const int share = place.thread / kWordBits;
    const int box = word * kWordBits + i;
    const int64_t list = int64_t{place.block} * lists.count;
    const bool candidate = box < lists.count && lists.candidates[list + box];
    const uint64_t* clashes = lists.clashes + list * lists.words + box;
    uint64_t hits = 0;
    for (int earlier = share; earlier < (candidate ? word : 0); earlier += kShares) {
      hits |= clashes[earlier * lists.count] & shared.survivors[earlier];
    }
    shared.out[i][share] = !candidate || hits != 0;
    if (share == 0) shared.within[i] = candidate ? clashes[word * lists.count] : 0;
  }

  BoxLists lists;
  bool* kept;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_
