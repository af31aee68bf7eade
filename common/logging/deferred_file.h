// A log file that moves formatting and disk writes off the training thread.
//
//   file.Add([step] { return absl::StrCat("step ", step, "\n"); });  // On the training thread.
//   file.Flush();                                                    // On a background thread.

#ifndef TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_
#define TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "common/base/files.h"

namespace trainmark {

// Records are both formatted and written by the thread that calls Flush, so Add is cheap and never
// waits for the disk. Thread-safe.
class DeferredFile {
 public:
  explicit DeferredFile(File file) : file_(std::move(file)) {}

  // `format` must return whole records. It runs later, so it must own the data that it uses.
  void Add(std::function<std::string()> format);
  void Flush();

  // Returns the first error from formatting or writing.
  absl::Status status() const;

 private:
  absl::Mutex file_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  File file_ ABSL_GUARDED_BY(file_mutex_);
  mutable absl::Mutex mutex_;
  std::vector<std::function<std::string()>> waiting_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

// Opens a log for appending. If a crash left the last line incomplete, that line is removed first.
absl::StatusOr<File> ContinueLog(const Path& path);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_
