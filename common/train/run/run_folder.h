// Creates and locks the folder that holds a run's configuration, logs, checkpoints and summary.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_RUN_FOLDER_H_
#define TRAINMARK_COMMON_TRAIN_RUN_RUN_FOLDER_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/file_lock.h"
#include "common/base/files.h"
#include "common/formats/run_files.h"

namespace trainmark {

// Returns BadInput if `path` holds anything that a new run would overwrite.
absl::Status CheckHoldsNoRun(const Path& path);

// A run's folder, which no other process can claim while this object lives.
class RunFolder {
 public:
  // Creates the folder if needed, and locks it. If `path` is empty, it creates a new folder in
  // runs/ whose name starts with `stem`. Unless `resume` is true, the folder must not hold a run.
  static absl::StatusOr<RunFolder> Claim(const Path& path, std::string_view stem, bool resume);

  // Starts an attempt (one launch of the run) by writing the configuration and the environment. The
  // previous attempt's files are renamed to mllog.<n>.txt and environment.<n>.json, and its summary
  // is removed.
  absl::Status Begin(std::string_view config, std::string_view environment) const;

  const Path& path() const { return path_; }

 private:
  RunFolder(Path path, std::unique_ptr<FileLock> lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  Path path_;
  std::unique_ptr<FileLock> lock_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_RUN_FOLDER_H_
