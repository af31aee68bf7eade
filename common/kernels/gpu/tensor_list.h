// Lets one launch process many tensors, like PyTorch's multi-tensor apply. The list is passed in
// the kernel's arguments, so nothing is copied to the device and a CUDA graph can capture the
// launch. Each block handles one chunk of one tensor.

#ifndef TRAINMARK_COMMON_KERNELS_GPU_TENSOR_LIST_H_
#define TRAINMARK_COMMON_KERNELS_GPU_TENSOR_LIST_H_

#include <algorithm>
#include <cstdint>

#include "common/kernels/gpu/kernel.h"

namespace trainmark::gpu {

// `Slot` holds the pointers and factors for one tensor, and must have a member `int64_t size` with
// the number of elements.
template <typename Slot>
struct TensorList {
  static constexpr int kCapacity = 64;
  static constexpr int64_t kChunk = 32 * kThreads;

  bool full() const { return count == kCapacity; }
  int blocks() const { return first_block[count]; }
  int64_t elements() const {
    int64_t total = 0;
    for (int i = 0; i < count; ++i) total += slots[i].size;
    return total;
  }

  void Add(const Slot& slot) {
    slots[count] = slot;
    first_block[count + 1] = first_block[count] + (slot.size + kChunk - 1) / kChunk;
    ++count;
  }

  // Returns the index of the tensor that `block` works on.
  TM_DEVICE int Find(int block) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      if (first_block[middle] <= block) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  // Calls `use(index, load(index))` for each of the thread's elements of `tensor`. Several loads
  // are issued before their results are used.
  template <typename Load, typename Use>
  TM_DEVICE void ForEachElement(int tensor, ThreadIndex place, Load load, Use use) const {
    constexpr int kAhead = 4;
    const int64_t begin = (place.block - first_block[tensor]) * kChunk;
    const int64_t end = std::min(begin + kChunk, slots[tensor].size);
    int64_t index = begin + place.thread;
    for (; index + (kAhead - 1) * kThreads < end; index += kAhead * kThreads) {
      decltype(load(index)) loaded[kAhead];
      TM_UNROLL
      for (int i = 0; i < kAhead; ++i) loaded[i] = load(index + i * kThreads);
      TM_UNROLL
      for (int i = 0; i < kAhead; ++i) use(index + i * kThreads, loaded[i]);
    }
    for (; index < end; index += kThreads) use(index, load(index));
  }

  int count = 0;
  int first_block[kCapacity + 1] = {};
  Slot slots[kCapacity] = {};
};

}  // namespace trainmark::gpu

#endif  // TRAINMARK_COMMON_KERNELS_GPU_TENSOR_LIST_H_
