#ifndef TRAINMARK_COMMON_BASE_FILE_LOCK_H_
#define TRAINMARK_COMMON_BASE_FILE_LOCK_H_

#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"

namespace trainmark {

// An exclusive lock among processes, on any hosts that share the file. It lasts until it is
// destroyed or its process dies.
//
// Some file systems have no flock, such as Cray's DVS and Lustre without that mount option. There
// the holder creates the file <path>.held and touches it every few seconds. Another process takes
// it over if the holder was on its own host and is gone, or if it has not been touched for a
// minute.
class FileLock {
 public:
  // Null if another holds it. The file is created if need be.
  static absl::StatusOr<std::unique_ptr<FileLock>> Try(const Path& path);

  // Waits for it, and calls `on_waiting` once if it must. A stop signal ends the wait.
  static absl::StatusOr<std::unique_ptr<FileLock>> Await(
      const Path& path, absl::FunctionRef<void()> on_waiting = [] {});

  ~FileLock();

 private:
  FileLock(File file, Path lease);

  const File file_;
  const Path lease_;  // Empty if flock works.
  std::optional<Periodic> renewer_;
};

// False only if the file system that holds `folder` is known to have no flock.
bool SupportsFlock(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FILE_LOCK_H_
