// Verdicts in the cache folder, a file for each. A file appears whole or not at all, and one that
// is damaged counts as absent.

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
  // `key` holds all that the verdict depends on. With an empty `cache` nothing is kept.
  CachedVerdict(const Path& cache, Json key);

  std::optional<Verdict> Read() const;
  absl::Status Write(const Verdict& verdict) const;

  // Waits until no other process is qualifying on `card`, since two would disturb each other's
  // timings and might not fit. The turn lasts while the result lives. It is null where the cache
  // cannot be written. Only a stop signal is an error.
  absl::StatusOr<std::unique_ptr<FileLock>> AwaitTurn(std::string_view card,
                                                      Journal& journal) const;

  const Path& file() const { return file_; }

 private:
  Json key_;
  Path file_;
};

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_VERDICT_CACHE_H_
