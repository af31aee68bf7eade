// Detects that a file has changed without reading it.

#ifndef TRAINMARK_COMMON_DATA_FILE_STAMP_H_
#define TRAINMARK_COMMON_DATA_FILE_STAMP_H_

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/status.h"

namespace trainmark {

// A file's metadata, which changes whenever the contents do. A program can restore the size and the
// modification time, but not the inode or the change time.
struct FileStamp {
  // Follows symbolic links.
  static absl::StatusOr<FileStamp> Of(const Path& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) {
      return BadInput("cannot read %s: %s", path.string(), std::strerror(errno));
    }
    constexpr int64_t kSecond = 1'000'000'000;
    return FileStamp{status.st_size, status.st_ino,
                     status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec * kSecond + status.st_ctim.tv_nsec};
  }

  std::string ToText() const {
    return absl::StrCat(" ", bytes, " ", inode, " ", modified_ns, " ", changed_ns, "\n");
  }

  int64_t bytes = 0;
  uint64_t inode = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_FILE_STAMP_H_
