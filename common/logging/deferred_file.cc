#include "common/logging/deferred_file.h"

#include "common/base/exceptions.h"
#include "common/base/mapped_file.h"
#include "common/base/status_macros.h"

namespace trainmark {

void DeferredFile::Add(std::function<std::string()> format) {
  const absl::MutexLock lock(mutex_);
  waiting_.push_back(std::move(format));
}

void DeferredFile::Flush() {
  const absl::MutexLock file_lock(file_mutex_);
  std::vector<std::function<std::string()>> records;
  {
    const absl::MutexLock lock(mutex_);
    records.swap(waiting_);
  }
  std::string bytes;
  absl::Status written = CatchExceptions([&] {
    for (const auto& format : records) bytes += format();
    return absl::OkStatus();
  });
  written.Update(file_.Append(bytes));
  const absl::MutexLock lock(mutex_);
  status_.Update(written);
}

absl::Status DeferredFile::status() const {
  const absl::MutexLock lock(mutex_);
  return status_;
}

absl::StatusOr<File> ContinueLog(const Path& path) {
  TM_ASSIGN_OR_RETURN(File file, File::OpenForAppending(path));
  TM_ASSIGN_OR_RETURN(const MappedFile earlier, MappedFile::Open(path));
  TM_RETURN_IF_ERROR(file.Truncate(earlier.contents().rfind('\n') + 1));
  return file;
}

}  // namespace trainmark
