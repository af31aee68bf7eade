#ifndef TRAINMARK_COMMON_TRAIN_RUN_FOLDER_H_
#define TRAINMARK_COMMON_TRAIN_RUN_FOLDER_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/formats/run_files.h"

namespace trainmark {

// Bad input if `path` holds anything that a new run would overwrite.
absl::Status CheckHoldsNoRun(const Path& path);

// A run's folder, which no other process can claim while this object lives.
class RunFolder {
 public:
  // Creates the folder if need be. An empty `path` stands for a new one in runs/, whose name starts
  // with `stem`.
  static absl::StatusOr<RunFolder> Claim(const Path& path, std::string_view stem, bool resume);

  // Starts an attempt. An earlier one's files become mllog.<n>.txt and environment.<n>.json, and
  // its summary goes.
  absl::Status Begin(std::string_view config, std::string_view environment) const;

  const Path& path() const { return path_; }

 private:
  RunFolder(Path path, std::unique_ptr<FileLock> lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  std::unique_ptr<FileLock> lock_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_FOLDER_H_
