// Checkpoints. Each is a folder, step-<N>, with a manifest and a safetensors shard from each rank
// that has something to store. It is written under another name and renamed when all of it is on
// the disk. The ranks must share the file system.

#ifndef TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_
#define TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_

#include <optional>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/distributed/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

inline constexpr int kCheckpointFormatVersion = 1;

struct Checkpoint {
  Path folder;
  Position position;
  StoredState state;
};

// Collective. Writes a checkpoint into `parent`, replacing any of the same step. If a rank fails,
// all do, and the other checkpoints are as they were.
absl::Status SaveCheckpoint(const State& state, const Position& position, const Path& parent,
                            Communicator& communicator);

// Verifies the checksums. Damage is a DataLoss error; a newer format is bad input.
absl::StatusOr<Checkpoint> OpenCheckpoint(const Path& folder);

// The newest good checkpoint in `parent`, saying which it passed over, or nothing if none was ever
// saved. It is bad input if all are damaged or gone.
absl::StatusOr<std::optional<Checkpoint>> OpenNewestCheckpoint(const Path& parent,
                                                               Journal& journal);

bool IsCheckpoint(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_
