// Computes and verifies the checksums of a checkpoint's shards. Each covers one chunk of a file, so
// that ranks can share the verifying however many of them wrote the checkpoint.

#ifndef TRAINMARK_COMMON_CHECKPOINT_SHARD_CHECKSUMS_H_
#define TRAINMARK_COMMON_CHECKPOINT_SHARD_CHECKSUMS_H_

#include <cstdint>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/samplers/shard.h"

namespace trainmark {

// The `chunk_bytes` of new checkpoints.
inline constexpr int64_t kChecksumChunkBytes = int64_t{16} << 20;

// Reads the file of `shard` in `folder`, and records its size and checksums there.
absl::Status AddChecksums(const Path& folder, Manifest::Shard& shard);

// Verifies one rank's share of the chunks, so that all ranks together verify each chunk once. The
// shares are consecutive, so a rank that resumes the same job mostly verifies what it then reads.
// In format 1, each file is one chunk.
absl::Status VerifyShare(const Manifest& manifest, const Path& folder, Shard share);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_SHARD_CHECKSUMS_H_
