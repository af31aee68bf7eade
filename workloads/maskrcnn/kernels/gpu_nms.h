// The GPU kernels of Nms (see nms.h). The first computes, for each box, a bit mask of the earlier
// boxes whose IoU with it exceeds the threshold. The second scans those masks greedily.

#ifndef TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_
#define TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"
#include "workloads/maskrcnn/kernels/corners.h"

namespace trainmark::gpu {

inline constexpr int kWordBits = 64;

struct BoxLists {
  int count;  // The number of boxes in each list.
  int words;  // The number of 64-bit words that hold a bit for each box.
  const maskrcnn::Corners* boxes;
  const bool* candidates;
  // [lists, words, count]. It is written only for candidates, and only up to the word that holds
  // the box's own bit.
  uint64_t* overlap_mask;
};

// A thread for each element of `overlap_mask`.
struct ComputeOverlapMask {
  TM_DEVICE void Run(ThreadIndex place) const {
    const int64_t index = int64_t{place.block} * kThreads + place.thread;
    if (index >= size) return;
    const int box = index % lists.count;
    const int first = index / lists.count % lists.words * kWordBits;
    const int64_t list = index / lists.count / lists.words * lists.count;
    if (first > box || !lists.candidates[list + box]) return;
    const maskrcnn::Corners own = lists.boxes[list + box];
    uint64_t bits = 0;
    for (int i = 0; i < std::min(box - first, int{kWordBits}); ++i) {
      if (Iou(lists.boxes[list + first + i], own, side_offset) > threshold)
        bits |= uint64_t{1} << i;
    }
    lists.overlap_mask[index] = bits;
  }

  BoxLists lists;
  int64_t size;
  float side_offset;
  float threshold;
};

// A block for each list. It takes 64 boxes (one word) at a time: all threads test those boxes
// against the survivors of earlier words, and then one thread resolves the overlaps within the
// word.
struct KeepSurvivors {
  static constexpr int kMaxWords = 256;
  static constexpr int kShares = kThreads / kWordBits;

  struct Shared {
    uint64_t survivors[kMaxWords];
    uint64_t within[kWordBits];
    bool suppressed[kWordBits][kShares];
  };

  TM_DEVICE int phases() const { return 2 * lists.words + 1; }

  TM_DEVICE void Run(int phase, ThreadIndex place, Shared& shared) const {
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
        bool suppressed = (shared.within[i] & bits) != 0;
        for (int share = 0; share < kShares; ++share) suppressed |= shared.suppressed[i][share];
        if (!suppressed) bits |= uint64_t{1} << i;
      }
      shared.survivors[word] = bits;
    }
  }

  TM_DEVICE void TestAgainstEarlier(int word, ThreadIndex place, Shared& shared) const {
    const int i = place.thread % kWordBits;
    const int share = place.thread / kWordBits;
    const int box = word * kWordBits + i;
    const int64_t list = int64_t{place.block} * lists.count;
    const bool candidate = box < lists.count && lists.candidates[list + box];
    const uint64_t* overlap_mask = lists.overlap_mask + list * lists.words + box;
    uint64_t hits = 0;
    for (int earlier = share; earlier < (candidate ? word : 0); earlier += kShares) {
      hits |= overlap_mask[earlier * lists.count] & shared.survivors[earlier];
    }
    shared.suppressed[i][share] = !candidate || hits != 0;
    if (share == 0) shared.within[i] = candidate ? overlap_mask[word * lists.count] : 0;
  }

  BoxLists lists;
  bool* kept;
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_WORKLOADS_MASKRCNN_KERNELS_GPU_NMS_H_
