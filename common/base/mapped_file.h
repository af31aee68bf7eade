// Reads a large file through mmap, without copying it.

#ifndef TRAINMARK_COMMON_BASE_MAPPED_FILE_H_
#define TRAINMARK_COMMON_BASE_MAPPED_FILE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

// A file mapped read-only into memory. Copies share the mapping, and the last copy unmaps it.
class MappedFile {
 public:
  static absl::StatusOr<MappedFile> Open(const Path& path);

  std::string_view contents() const { return {data_.get(), size_}; }

  // Drops the pages of `part`, a substring of some file's contents(), from this process's resident
  // memory. They remain readable, and are faulted in again on access.
  static void Release(std::string_view part);

 private:
  std::shared_ptr<char> data_;
  size_t size_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_MAPPED_FILE_H_
