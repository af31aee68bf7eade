#include "common/data/source_digest.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/base/files.h"
#include "common/base/mapped_file.h"
#include "common/base/parallel.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"
#include "common/data/data_cache.h"
#include "common/data/file_stamp.h"
#include "common/logging/journal.h"

namespace trainmark {
namespace {

// A file is hashed in chunks of this size, so changing it would change the stored digests.
constexpr int64_t kChunkBytes = 64 << 20;

absl::StatusOr<std::string> DigestContents(std::span<const Path> files, Journal& journal) {
  Sha256 digest;
  for (const Path& path : files) {
    TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
    std::vector<std::string> chunks(DivideRoundingUp(file.contents().size(), kChunkBytes));
    if (chunks.size() > 16) journal.Say(absl::StrCat("working out the digest of ", path.string()));
    ParallelFor(chunks.size(), [&](int64_t i) {
      const std::string_view chunk = file.contents().substr(i * kChunkBytes, kChunkBytes);
      chunks[i] = Sha256().Add(chunk).Finish();
      MappedFile::Release(chunk);
    });
    digest.Add(absl::StrJoin(chunks, "")).Add("\n");
  }
  return digest.Finish();
}

}  // namespace

absl::StatusOr<std::string> DigestSources(std::span<const Path> files, const DataCache& cache) {
  std::string paths;
  std::string stamps;
  for (const Path& file : files) {
    TM_ASSIGN_OR_RETURN(const FileStamp stamp, FileStamp::Of(file));
    absl::StrAppend(&paths, file.string(), "\n");
    stamps += stamp.ToText();
  }
  return GetOrCompute(cache, Path("source-digests-v1") / CacheKey(paths), CacheKey(stamps) + "\n",
                      [&] { return DigestContents(files, cache.journal); });
}

}  // namespace trainmark
