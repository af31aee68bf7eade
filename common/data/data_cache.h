// The folder in which work on a data set is remembered from run to run.

#ifndef TRAINMARK_COMMON_DATA_DATA_CACHE_H_
#define TRAINMARK_COMMON_DATA_DATA_CACHE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/logging/journal.h"

namespace trainmark {

struct DataCache {
  // Creates and returns the folder `name` within the cache.
  absl::StatusOr<Path> Folder(std::string_view name) const;

  Path root;  // Empty if there is none.
  Journal& journal;
  // The same on all ranks of one job, and another in each job. Empty for a single rank.
  std::string job = {};
  // Whether large files are verified whole when they are opened, and not only as they are read.
  bool verifies_whole_files = false;
};

// A name for a file in the cache, from all that its contents depend on.
std::string CacheKey(std::string_view facts);

// A record is a small file that carries a checksum. One that is damaged reads as absent.
std::optional<std::string> ReadCacheRecord(const Path& file);
absl::Status WriteCacheRecord(const Path& file, std::string_view contents);

using CachedWork = absl::FunctionRef<absl::StatusOr<std::string>()>;

// Returns the record `name`, or else does `work` and stores its result under that name. One process
// at a time does it, and the others wait for the result. If the cache cannot be written, each does
// it for itself. A record is not used unless it starts with `prefix`, which is left out of the
// result.
absl::StatusOr<std::string> Remembered(const DataCache& cache, const Path& name,
                                       std::string_view prefix, CachedWork work);

// For work on the file or folder `data` that every run must repeat, such as looking for changes in
// a million files. The first rank to come does it for all ranks that see the same `data`. Other
// `facts` make it other work.
absl::StatusOr<std::string> OncePerJob(const DataCache& cache, const Path& data,
                                       std::string_view facts, CachedWork work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DATA_CACHE_H_
