// An exclusive lock between processes, which also works across hosts that share a file system.
//
//   TM_ASSIGN_OR_RETURN(const std::unique_ptr<FileLock> lock, FileLock::Await(folder / "lock"));

#ifndef TRAINMARK_COMMON_BASE_FILE_LOCK_H_
#define TRAINMARK_COMMON_BASE_FILE_LOCK_H_

#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"

namespace trainmark {

// The lock is held until this object is destroyed or its process dies.
//
// Some file systems have no flock, such as Cray's DVS, and Lustre without that mount option. On
// those the holder creates a lease file, <path>.held, and touches it every few seconds. Another
// process takes the lease over if the holder ran on the same host and has exited, or if the lease
// file has not been touched for a minute.
class FileLock {
 public:
  // Takes the lock without waiting, or returns null if it is already held. Creates the file at
  // `path` if necessary.
  static absl::StatusOr<std::unique_ptr<FileLock>> Try(const Path& path);

  // Waits for the lock, and calls `on_waiting` once if the lock is not free at first. A stop signal
  // ends the wait with an error.
  static absl::StatusOr<std::unique_ptr<FileLock>> Await(
      const Path& path, absl::FunctionRef<void()> on_waiting = [] {});

  ~FileLock();

 private:
  FileLock(File file, Path lease);

  const File file_;
  const Path lease_;  // Empty if flock works.
  std::optional<PeriodicTask> renewer_;
};

// Returns false only if the file system that holds `folder` is known to have no flock.
bool SupportsFlock(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FILE_LOCK_H_
