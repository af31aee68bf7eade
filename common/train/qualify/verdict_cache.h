// Stores verdicts in the cache folder, one file for each key. Files are written atomically, and a
// damaged file is treated as absent.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_CACHE_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_CACHE_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/logging/journal.h"
#include "common/train/qualify/verdict.h"

namespace trainmark::qualify {

class CachedVerdict {
 public:
  // `key` holds everything that the verdict depends on. If `cache` is empty, nothing is stored.
  CachedVerdict(const Path& cache, Json key);

  std::optional<Verdict> Read() const;
  absl::Status Write(const Verdict& verdict) const;

  // Waits until no other process is qualifying on `card`, since two would disturb each other's
  // timings and might not fit in memory together. The returned lock holds the card. It is null if
  // the cache cannot be written. Only a stop signal is an error.
  absl::StatusOr<std::unique_ptr<FileLock>> LockCard(std::string_view card, Journal& journal) const;

  const Path& file() const { return file_; }

 private:
  Json key_;
  Path file_;
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_CACHE_H_
