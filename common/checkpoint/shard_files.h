// The shards of a checkpoint: safetensors files that hold slices of tensors with their offsets.
// manifest.proto describes the format.

#ifndef TRAINMARK_COMMON_CHECKPOINT_SHARD_FILES_H_
#define TRAINMARK_COMMON_CHECKPOINT_SHARD_FILES_H_

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"

namespace trainmark {

// Writes what `rank` saves of `state` into `folder`, and returns a partial manifest that lists the
// shard. If the rank has nothing to save, the manifest is empty.
absl::StatusOr<Manifest> WriteShard(const State& state, const Path& folder, int rank);

// Maps the shards, and reads only their headers. Fails unless the slices of each tensor cover its
// rows exactly once. It does not verify checksums.
absl::StatusOr<StoredState> MapShards(const Manifest& manifest, const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_SHARD_FILES_H_
