#include "common/data/data_cache.h"

#include <array>
#include <memory>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/file_lock.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/data/file_stamp.h"

namespace trainmark {
namespace {

constexpr size_t kChecksumLineBytes = 9;

std::string ChecksumLine(std::string_view contents) {
  return absl::StrFormat("%08x\n", static_cast<uint32_t>(absl::ComputeCrc32c(contents)));
}

}  // namespace

absl::StatusOr<Path> DataCache::Folder(std::string_view name) const {
  if (root.empty()) return BadInput("HOME is not set, so name a folder with --cache");
  TM_RETURN_IF_ERROR(CreateFolder(root / name));
  return root / name;
}

std::string CacheKey(std::string_view facts) { return Sha256().Add(facts).Finish().substr(0, 24); }

std::optional<std::string> ReadCacheRecord(const Path& file) {
  std::string bytes = ReadFile(file).value_or("");
  if (bytes.size() < kChecksumLineBytes ||
      !bytes.starts_with(ChecksumLine(std::string_view(bytes).substr(kChecksumLineBytes)))) {
    return std::nullopt;
  }
  bytes.erase(0, kChecksumLineBytes);
  return bytes;
}

absl::Status WriteCacheRecord(const Path& file, std::string_view contents) {
  const std::string checksum = ChecksumLine(contents);
  return WriteFileAtomically(file, std::array<std::string_view, 2>{checksum, contents});
}

absl::StatusOr<std::string> GetOrCompute(const DataCache& cache, const Path& name,
                                         std::string_view prefix, CachedWork work) {
  if (cache.root.empty()) return work();
  const Path file = cache.root / name;
  std::unique_ptr<FileLock> lock;
  while (true) {
    const std::optional<std::string> record = ReadCacheRecord(file);
    if (record && record->starts_with(prefix)) return record->substr(prefix.size());
    if (lock) break;
    CreateFolder(file.parent_path()).IgnoreError();
    absl::StatusOr<std::unique_ptr<FileLock>> turn = FileLock::Await(file.string() + ".lock");
    if (IsInterruption(turn.status())) return turn.status();
    if (!turn.ok()) return work();
    lock = *std::move(turn);
  }
  TM_ASSIGN_OR_RETURN(std::string result, work());
  if (const absl::Status stored = WriteCacheRecord(file, absl::StrCat(prefix, result));
      !stored.ok()) {
    cache.journal.Record(absl::StrCat("the next run will repeat some work: ", stored.message()));
  }
  return result;
}

absl::StatusOr<std::string> OncePerJob(const DataCache& cache, const Path& data,
                                       std::string_view facts, CachedWork work) {
  if (cache.job.empty()) return work();
  // Each host may have its own copy of the data under the same path, so the key includes the stamp.
  const std::string stamp = FileStamp::Of(data).value_or(FileStamp()).ToText();
  return GetOrCompute(cache, Path("shared-by-ranks") / CacheKey(absl::StrCat(data.string(), stamp)),
                      absl::StrCat(cache.job, " ", CacheKey(facts), "\n"), work);
}

}  // namespace trainmark
