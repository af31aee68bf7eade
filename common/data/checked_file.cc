#include "common/data/checked_file.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

uint32_t ChecksumOfBlock(std::string_view bytes, int64_t block, int64_t block_bytes) {
  return static_cast<uint32_t>(absl::ComputeCrc32c(bytes.substr(block * block_bytes, block_bytes)));
}

}  // namespace

std::vector<uint32_t> BlockChecksums(std::string_view bytes, int64_t block_bytes) {
  std::vector<uint32_t> checksums(DivideRoundingUp(bytes.size(), block_bytes));
  ParallelForChunks(checksums.size(), 64, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) checksums[i] = ChecksumOfBlock(bytes, i, block_bytes);
  });
  return checksums;
}

absl::StatusOr<CheckedFile> CheckedFile::Open(const Path& path, std::string_view checksums,
                                              int64_t block_bytes, std::string remedy) {
  TM_ASSIGN_OR_RETURN(MappedFile file, MappedFile::Open(path));
  CheckedFile checked(path, std::move(file), block_bytes, std::move(remedy));
  if (checksums.size() != checked.checksums_.size() * sizeof(uint32_t)) return checked.Damaged();
  checksums.copy(reinterpret_cast<char*>(checked.checksums_.data()), checksums.size());
  return checked;
}

CheckedFile::CheckedFile(Path path, MappedFile file, int64_t block_bytes, std::string remedy)
    : path_(std::move(path)),
      file_(std::move(file)),
      checksums_(DivideRoundingUp(size(), block_bytes)),
      block_bytes_(block_bytes),
      remedy_(std::move(remedy)),
      verified_(checksums_.size()) {}

absl::StatusOr<std::string_view> CheckedFile::Read(int64_t offset, int64_t count) const {
  if (offset + count > size()) return Damaged();
  for (int64_t block = offset / block_bytes_; block * block_bytes_ < offset + count; ++block) {
    if (verified_[block].load(std::memory_order_relaxed)) continue;
    if (ChecksumOfBlock(file_.contents(), block, block_bytes_) != checksums_[block]) {
      return Damaged();
    }
    verified_[block].store(true, std::memory_order_relaxed);
  }
  return file_.contents().substr(offset, count);
}

absl::Status CheckedFile::VerifyIfAsked(const DataCache& cache) const {
  if (!cache.verifies_whole_files) return absl::OkStatus();
  const auto verify = [&]() -> absl::StatusOr<std::string> {
    constexpr int64_t kBlocksAtOnce = 2048;
    for (size_t first = 0; first < checksums_.size(); first += kBlocksAtOnce) {
      const std::string_view part =
          file_.contents().substr(first * block_bytes_, kBlocksAtOnce * block_bytes_);
      const std::vector<uint32_t> found = BlockChecksums(part, block_bytes_);
      if (!std::ranges::equal(found, std::span(checksums_).subspan(first, found.size())))
        return Damaged();
      MappedFile::Release(part);
    }
    return "";
  };
  return OncePerJob(cache, path_, "verified", verify).status();
}

absl::Status CheckedFile::Damaged() const {
  return BadInput("%s is damaged: it does not match its checksums; %s", path_.string(), remedy_);
}

}  // namespace trainmark
