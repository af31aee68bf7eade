// Cached files that are too large to verify before each use.

#ifndef TRAINMARK_COMMON_DATA_CHECKED_FILE_H_
#define TRAINMARK_COMMON_DATA_CHECKED_FILE_H_

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/data/data_cache.h"

namespace trainmark {

// The CRC-32C of each block of `bytes`, worked out on all threads. The last block may be short.
std::vector<uint32_t> BlockChecksums(std::string_view bytes, int64_t block_bytes);

// A mapped file whose blocks are each verified when they are first asked for. Thread-safe.
//
//   TM_ASSIGN_OR_RETURN(const std::string_view row, file.Read(index * kRowBytes, kRowBytes));
class CheckedFile {
 public:
  // `checksums` are the bytes of what BlockChecksums gave. Bad input if the file has another number
  // of blocks. `remedy` ends each message about damage.
  static absl::StatusOr<CheckedFile> Open(const Path& path, std::string_view checksums,
                                          int64_t block_bytes, std::string remedy);

  int64_t size() const { return file_.contents().size(); }

  // Bad input if a block that holds any of these bytes is damaged.
  absl::StatusOr<std::string_view> Read(int64_t offset, int64_t count) const;

  // With `cache.verifies_whole_files`, one rank of the job verifies every block now.
  absl::Status VerifyIfAsked(const DataCache& cache) const;

 private:
  CheckedFile(Path path, MappedFile file, int64_t block_bytes, std::string remedy);

  absl::Status Damaged() const;

  Path path_;
  MappedFile file_;
  std::vector<uint32_t> checksums_;
  int64_t block_bytes_;
  std::string remedy_;
  mutable std::vector<std::atomic<bool>> verified_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_CHECKED_FILE_H_
