// Saves and opens checkpoints. A checkpoint is a folder, step-<N>, that holds a manifest and one
// safetensors shard from each rank with something to store. It is written under a temporary name
// and renamed once all of it is on disk. The ranks must share the file system.
//
//   TM_RETURN_IF_ERROR(SaveCheckpoint(state, position, parent, communicator));
//   ...
//   TM_ASSIGN_OR_RETURN(const auto newest, OpenNewestCheckpoint(parent, journal, communicator));
//   if (newest) TM_RETURN_IF_ERROR(newest->state.Restore(state));

#ifndef TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_
#define TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

inline constexpr int kCheckpointFormatVersion = 2;
inline constexpr std::string_view kManifestName = "manifest.textproto";

struct Checkpoint {
  Path folder;
  Position position;
  StoredState state;
};

// Collective. Writes a checkpoint into the folder `parent`, replacing any checkpoint of the same
// step. If one rank fails, all ranks return its error and the other checkpoints are untouched.
absl::Status SaveCheckpoint(const State& state, const Position& position, const Path& parent,
                            Communicator& communicator);

// Collective. Opens a checkpoint of any format version. The ranks share the verifying of its
// checksums, and each reads only what it restores. A damaged checkpoint gives a DataLoss error on
// all ranks, and one in a newer format is bad input. Verifying may outlast the timeout, so
// `communicator` must be one that RunWithKeepAlive takes.
absl::StatusOr<Checkpoint> OpenCheckpoint(const Path& folder, Communicator& communicator);

// Collective. Opens the newest undamaged checkpoint in `parent`, with a warning for each one that
// it skips. Returns nullopt if none was ever saved, and bad input if all are damaged or have been
// removed.
absl::StatusOr<std::optional<Checkpoint>> OpenNewestCheckpoint(const Path& parent, Journal& journal,
                                                               Communicator& communicator);

bool IsCheckpoint(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_CHECKPOINT_H_
