#include "common/base/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <iterator>

#include "absl/log/absl_check.h"

namespace trainmark {

Arena::~Arena() {
  for (const auto& [start, bytes] : segments_) munmap(start, bytes);
}

void* Arena::Allocate(size_t bytes) {
  bytes = (bytes / kAlignment + 1) * kAlignment;
  const absl::MutexLock lock(mutex_);
  const bool fits = !free_by_size_.empty() && free_by_size_.rbegin()->first >= bytes;
  if (!fits && !AddSegment(std::max(bytes, segment_bytes_))) return nullptr;

  const auto best = free_by_size_.lower_bound({bytes, nullptr});
  const auto [available, start] = *best;
  free_by_size_.erase(best);
  blocks_[start] = {.bytes = bytes, .free = false};
  if (available > bytes) {
    blocks_[start + bytes] = {.bytes = available - bytes, .free = true};
    free_by_size_.emplace(available - bytes, start + bytes);
  }
  bytes_in_use_ += bytes;
  return start;
}

void Arena::Free(void* block) {
  const absl::MutexLock lock(mutex_);
  const auto freed = blocks_.find(static_cast<std::byte*>(block));
  ABSL_CHECK(freed != blocks_.end() && !freed->second.free);
  freed->second.free = true;
  free_by_size_.emplace(freed->second.bytes, freed->first);
  bytes_in_use_ -= freed->second.bytes;
  MergeWithNext(freed);
  if (freed != blocks_.begin()) MergeWithNext(std::prev(freed));
}

bool Arena::Owns(void* block) const {
  const absl::MutexLock lock(mutex_);
  return blocks_.contains(static_cast<std::byte*>(block));
}

size_t Arena::bytes_in_use() const {
  const absl::MutexLock lock(mutex_);
  return bytes_in_use_;
}

bool Arena::AddSegment(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return false;
  madvise(start, bytes, MADV_HUGEPAGE);
  segments_.emplace_back(start, bytes);
  blocks_[static_cast<std::byte*>(start)] = {.bytes = bytes, .free = true};
  free_by_size_.emplace(bytes, static_cast<std::byte*>(start));
  return true;
}

void Arena::MergeWithNext(Blocks::iterator block) {
  const auto next = std::next(block);
  if (next == blocks_.end() || !block->second.free || !next->second.free) return;
  if (block->first + block->second.bytes != next->first) return;
  free_by_size_.erase({block->second.bytes, block->first});
  free_by_size_.erase({next->second.bytes, next->first});
  block->second.bytes += next->second.bytes;
  free_by_size_.emplace(block->second.bytes, block->first);
  blocks_.erase(next);
}

Arena& ProcessArena() {
  static Arena& arena = *new Arena(size_t{1} << 30);
  return arena;
}

}  // namespace trainmark
