// The cache: a folder that keeps prepared data, and the results of slow checks, from run to run.
//
//   TM_ASSIGN_OR_RETURN(const std::string counts,
//                       GetOrCompute(cache, Path("counts-v1") / CacheKey(inputs), "",
//                       count_words));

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

  Path root;  // Empty if there is no cache.
  Journal& journal;
  // An id that all ranks of a job share and that differs between jobs. Empty for a single rank.
  std::string job = {};
  // Whether large files are verified in full when they are opened, and not only as they are read.
  bool verifies_whole_files = false;
};

// Returns a file name for the cache. `facts` must cover everything that the file's contents depend
// on.
std::string CacheKey(std::string_view facts);

// A record is a small file with a checksum. A damaged record reads as nullopt.
std::optional<std::string> ReadCacheRecord(const Path& file);
absl::Status WriteCacheRecord(const Path& file, std::string_view contents);

using CachedWork = absl::FunctionRef<absl::StatusOr<std::string>()>;

// Returns the record `name` if the cache has it. Otherwise runs `work` and stores the result under
// that name. Only one process runs `work`, while the others wait for its result; if the cache
// cannot be written, each process runs it. `prefix` is stored before the result, and a record that
// starts with anything else counts as stale.
absl::StatusOr<std::string> GetOrCompute(const DataCache& cache, const Path& name,
                                         std::string_view prefix, CachedWork work);

// Runs `work` once for the whole job. This is for work on the file or folder `data` that every run
// must repeat, such as looking for changes in a million files. The first rank to arrive runs it,
// and all ranks that see the same `data` and pass the same `facts` get the result.
absl::StatusOr<std::string> OncePerJob(const DataCache& cache, const Path& data,
                                       std::string_view facts, CachedWork work);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_DATA_CACHE_H_
