// Finds and removes what the workloads have put in the cache. docs/formats.md has the layout.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CACHE_CONTENTS_H_
#define TRAINMARK_TOOLS_TRAINMARK_CACHE_CONTENTS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark::cli {

// The smallest part of the cache that can be named: one prepared data set, or else a whole folder
// of small records.
struct CacheItem {
  std::string name;  // Its path within the cache.
  std::string_view holds;
  int64_t bytes;
  // Whether it has the numbering of ids that `predict` needs for weights trained on it.
  bool has_vocabulary;
};

// Lists only the folders that Trainmark makes, so that nothing else in `cache` is ever removed.
absl::StatusOr<std::vector<CacheItem>> ListCache(const Path& cache);

// Returns whether another process is writing the item.
bool IsBeingPrepared(const Path& cache, const CacheItem& item);

// Removes the item, and returns the bytes that were freed. With `keep_vocabulary`, its vocabulary
// stays, under a name at which `predict` finds it and training does not.
absl::StatusOr<int64_t> RemoveFromCache(const Path& cache, const CacheItem& item,
                                        bool keep_vocabulary);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CACHE_CONTENTS_H_
