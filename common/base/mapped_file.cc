#include "common/base/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {

absl::StatusOr<MappedFile> MappedFile::Open(const Path& path) {
  TM_ASSIGN_OR_RETURN(const File file, File::OpenForReading(path));
  struct stat status = {};
  if (fstat(file.descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return BadInput("%s is not a regular file", path.string());
  }
  MappedFile mapped;
  const size_t size = mapped.size_ = status.st_size;
  if (size == 0) return mapped;
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (data == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map " + path.string());
  mapped.data_.reset(static_cast<char*>(data), [size](char* start) { munmap(start, size); });
  return mapped;
}

void MappedFile::Release(std::string_view part) {
  const size_t into_page = reinterpret_cast<uintptr_t>(part.data()) % getpagesize();
  madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace trainmark
