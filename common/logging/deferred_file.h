#ifndef TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_
#define TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "common/base/files.h"

namespace trainmark {

// A log whose records are both formatted and written by the thread that flushes it, so that adding
// one costs next to nothing and never waits for the disk. Thread-safe.
class DeferredFile {
 public:
  explicit DeferredFile(File file) : file_(std::move(file)) {}

  // `format` returns whole records, and must own what it uses.
  void Add(std::function<std::string()> format);
  void Flush();

  // The first error in writing.
  absl::Status status() const;

 private:
  absl::Mutex file_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  File file_ ABSL_GUARDED_BY(file_mutex_);
  mutable absl::Mutex mutex_;
  std::vector<std::function<std::string()>> waiting_ ABSL_GUARDED_BY(mutex_);
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_LOGGING_DEFERRED_FILE_H_
