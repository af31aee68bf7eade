// A caching allocator for large blocks of host memory, such as CPU tensors and kernels' scratch
// space.

#ifndef TRAINMARK_COMMON_BASE_ARENA_H_
#define TRAINMARK_COMMON_BASE_ARENA_H_

#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace trainmark {

// Allocates blocks from segments that it keeps until it is destroyed, backed by huge pages where
// Linux offers them. Every training step asks for the same blocks, so only the first step causes
// page faults. Allocation is best fit, and adjacent free blocks are merged. Thread-safe.
class Arena {
 public:
  static constexpr size_t kAlignment = 64;

  // Address space is reserved in segments of at least `segment_bytes`.
  explicit Arena(size_t segment_bytes) : segment_bytes_(segment_bytes) {}
  ~Arena();

  // Returns null if the system refuses more memory.
  void* Allocate(size_t bytes);
  void Free(void* block);

  // Whether `block` came from Allocate.
  bool Owns(void* block) const;
  size_t bytes_in_use() const;

 private:
  struct Block {
    size_t bytes;
    bool free;
  };
  using Blocks = std::map<std::byte*, Block>;

  bool AddSegment(size_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void MergeWithNext(Blocks::iterator block) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t segment_bytes_;
  mutable absl::Mutex mutex_;
  std::vector<std::pair<void*, size_t>> segments_ ABSL_GUARDED_BY(mutex_);
  Blocks blocks_ ABSL_GUARDED_BY(mutex_);
  std::set<std::pair<size_t, std::byte*>> free_by_size_ ABSL_GUARDED_BY(mutex_);
  size_t bytes_in_use_ ABSL_GUARDED_BY(mutex_) = 0;
};

// The arena that tensors and kernels share. It lives as long as the process.
Arena& ProcessArena();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_ARENA_H_
