#ifndef TRAINMARK_COMMON_BASE_MAPPED_FILE_H_
#define TRAINMARK_COMMON_BASE_MAPPED_FILE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

// A file mapped read-only into memory. Copies share the mapping, which lasts as long as they do.
class MappedFile {
 public:
  static absl::StatusOr<MappedFile> Open(const Path& path);

  std::string_view contents() const { return {data_.get(), size_}; }

  // Stops counting `part` of a file's contents as this process's memory. It can still be read.
  static void Release(std::string_view part);

 private:
  std::shared_ptr<char> data_;
  size_t size_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_MAPPED_FILE_H_
