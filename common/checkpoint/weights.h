// Loads, checks and digests a model's weights and buffers, without the rest of a run's state.

#ifndef TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
#define TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

// The folder of checkpoints within a run folder.
inline constexpr std::string_view kCheckpointsFolder = "checkpoints";

// Opens the weights at `path`, which is a safetensors file, a PyTorch file, a checkpoint, a run
// folder or a run's folder of checkpoints. For the last two, the newest undamaged checkpoint is
// used. In a file, "_orig_mod." is removed from the names, and so is a "module." prefix that all
// names have. `entry` is passed to ReadTorchFile.
absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal,
                                        std::string_view entry = {});

// Opens the weights and copies them into `weights`. Batch norm's num_batches_tracked may be absent,
// as it is from older files.
absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal,
                         std::string_view entry = {});

// Collective. Returns the name of the first tensor that holds a NaN or an infinity on any rank.
std::optional<std::string> FindNonFinite(const State& weights, Communicator& communicator);

// Collective. Returns a SHA-256 of the tensors in order of name. Each contributes the line "<name>
// <type> <d0,d1,...>" and then its bytes in row-major order. The result does not depend on how the
// rows are sharded.
std::string DigestWeights(const State& weights, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
