#include "common/base/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <string>
#include <thread>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"

namespace trainmark {
namespace {

constexpr std::chrono::seconds kRenewalPause(5);
constexpr int64_t kExpirySeconds = 60;

// Returns the host name, PID namespace and process id, as in "gpu03 4026531836 1234". The namespace
// is needed because containers on one host may share a host name but not their process ids.
std::string OwnerText(pid_t process) {
  struct stat processes = {};
  stat("/proc/self/ns/pid", &processes);
  return absl::StrCat(HostName(), " ", processes.st_ino, " ", process);
}

bool IsAbandoned(const Path& lease, const File& lock) {
  const std::string owner = ReadFile(lease).value_or("");
  pid_t process = 0;
  if (absl::SimpleAtoi(owner.substr(owner.rfind(' ') + 1), &process) &&
      owner == OwnerText(process) && kill(process, 0) != 0 && errno == ESRCH) {
    return true;
  }
  // The hosts' clocks may differ from the file server's, so get the server's time by touching a
  // file.
  struct stat now = {};
  struct stat renewed = {};
  return futimens(lock.descriptor(), nullptr) == 0 && fstat(lock.descriptor(), &now) == 0 &&
         stat(lease.c_str(), &renewed) == 0 && now.st_mtime - renewed.st_mtime > kExpirySeconds;
}

// Returns false if another process holds the lease.
absl::StatusOr<bool> TakeLease(const Path& lease, const File& lock) {
  if (IsAbandoned(lease, lock)) {
    // Only one process at a time may remove an abandoned lease. Otherwise a second process could
    // remove the new lease that the first has just created.
    const Path removing = lease.string() + ".removing";
    if (mkdir(removing.c_str(), 0777) == 0) {
      if (IsAbandoned(lease, lock)) unlink(lease.c_str());
      rmdir(removing.c_str());
    } else if (IsAbandoned(removing, lock)) {
      rmdir(removing.c_str());
    }
  }
  const int descriptor = open(lease.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EEXIST) return false;
  if (descriptor < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot write ", lease.string(), ": ", std::strerror(errno)));
  }
  // If this write fails, the lease still holds, but can only be taken over once it has expired.
  const std::string owner = OwnerText(getpid());
  std::ignore = write(descriptor, owner.data(), owner.size());
  close(descriptor);
  return true;
}

}  // namespace

FileLock::FileLock(File file, Path lease) : file_(std::move(file)), lease_(std::move(lease)) {
  if (lease_.empty()) return;
  renewer_.emplace(kRenewalPause, [this] { utimensat(AT_FDCWD, lease_.c_str(), nullptr, 0); });
}

FileLock::~FileLock() {
  renewer_.reset();
  if (!lease_.empty()) unlink(lease_.c_str());
}

absl::StatusOr<std::unique_ptr<FileLock>> FileLock::Try(const Path& path) {
  TM_ASSIGN_OR_RETURN(File file, File::OpenForAppending(path));
  Path lease;
  if (TEMP_FAILURE_RETRY(flock(file.descriptor(), LOCK_EX | LOCK_NB)) != 0) {
    if (errno == EWOULDBLOCK) return nullptr;
    lease = path.string() + ".held";
    TM_ASSIGN_OR_RETURN(const bool taken, TakeLease(lease, file));
    if (!taken) return nullptr;
  }
  return std::unique_ptr<FileLock>(new FileLock(std::move(file), std::move(lease)));
}

absl::StatusOr<std::unique_ptr<FileLock>> FileLock::Await(const Path& path,
                                                          absl::FunctionRef<void()> on_waiting) {
  for (bool first = true;; first = false) {
    TM_ASSIGN_OR_RETURN(std::unique_ptr<FileLock> lock, Try(path));
    if (lock) return lock;
    if (first) on_waiting();
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

bool SupportsFlock(const Path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return true;
  const bool supported = flock(descriptor, LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
  close(descriptor);
  return supported;
}

}  // namespace trainmark
