// Checksummed access to files in the cache that are too large to verify in full before each run.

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

// Returns the CRC-32C of each block of `bytes`, computed in parallel. The last block may be short.
std::vector<uint32_t> BlockChecksums(std::string_view bytes, int64_t block_bytes);

// A memory-mapped file that verifies each block the first time that it is read. Thread-safe.
//
//   TM_ASSIGN_OR_RETURN(const std::string_view row, file.Read(index * kRowBytes, kRowBytes));
class CheckedFile {
 public:
  // `checksums` holds the raw bytes of BlockChecksums' result. It is bad input if the file has a
  // different number of blocks. `remedy` tells the user what to do, and ends each error about
  // damage.
  static absl::StatusOr<CheckedFile> Open(const Path& path, std::string_view checksums,
                                          int64_t block_bytes, std::string remedy);

  int64_t size() const { return file_.contents().size(); }

  // Returns `count` bytes from `offset`, or bad input if they touch a damaged block.
  absl::StatusOr<std::string_view> Read(int64_t offset, int64_t count) const;

  // If `cache.verifies_whole_files` is set, verifies every block now. One rank does so for the job.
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
