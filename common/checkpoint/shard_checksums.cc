#include "common/checkpoint/shard_checksums.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "common/base/mapped_file.h"
#include "common/base/sha256.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

// `bytes` is part of a mapped file, and does not stay resident.
std::string ChecksumOf(std::string_view bytes) {
  Sha256 checksum;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kChecksumChunkBytes);
    checksum.Add(part);
    MappedFile::Release(part);
    bytes.remove_prefix(part.size());
  }
  return checksum.Finish();
}

int ChunksIn(const Manifest::Shard& shard) { return std::max(shard.chunk_sha256_size(), 1); }

// Verifies the chunks [begin, end) of one file.
absl::Status VerifyChunks(const Manifest& manifest, const Manifest::Shard& shard,
                          const Path& folder, int64_t begin, int64_t end) {
  TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(folder / shard.file()));
  const std::string_view bytes = file.contents();
  absl::Status mismatch =
      absl::DataLossError(absl::StrCat(shard.file(), " does not match its checksum"));
  if (manifest.format_version() <= 1) {
    return ChecksumOf(bytes) == shard.sha256() ? absl::OkStatus() : mismatch;
  }
  const int64_t size = manifest.chunk_bytes();
  if (size < 1 || std::ssize(bytes) != shard.bytes() ||
      (shard.bytes() - 1) / size + 1 != shard.chunk_sha256_size()) {
    return mismatch;
  }
  for (int64_t chunk = begin; chunk < end; ++chunk) {
    if (ChecksumOf(bytes.substr(chunk * size, size)) != shard.chunk_sha256(chunk)) return mismatch;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddChecksums(const Path& folder, Manifest::Shard& shard) {
  TM_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(folder / shard.file()));
  const std::string_view bytes = file.contents();
  shard.set_bytes(bytes.size());
  for (size_t first = 0; first < bytes.size(); first += kChecksumChunkBytes) {
    shard.add_chunk_sha256(ChecksumOf(bytes.substr(first, kChecksumChunkBytes)));
  }
  return absl::OkStatus();
}

absl::Status VerifyShare(const Manifest& manifest, const Path& folder, Shard share) {
  int64_t chunks = 0;
  for (const Manifest::Shard& shard : manifest.shards()) chunks += ChunksIn(shard);
  // The share's bounds, counted from the start of the current file.
  int64_t begin = chunks * share.rank / share.world_size;
  int64_t end = chunks * (share.rank + 1) / share.world_size;
  for (const Manifest::Shard& shard : manifest.shards()) {
    const int64_t first = std::max<int64_t>(begin, 0);
    const int64_t last = std::min<int64_t>(end, ChunksIn(shard));
    if (first < last) TM_RETURN_IF_ERROR(VerifyChunks(manifest, shard, folder, first, last));
    begin -= ChunksIn(shard);
    end -= ChunksIn(shard);
  }
  return absl::OkStatus();
}

}  // namespace trainmark
