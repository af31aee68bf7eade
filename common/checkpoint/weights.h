// A model's weights and buffers, apart from the rest of a run.

#ifndef TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
#define TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/distributed/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

// The folder of checkpoints within a run folder.
inline constexpr std::string_view kCheckpointsFolder = "checkpoints";

// `path` is a safetensors or PyTorch file, a checkpoint, or a run or its folder of checkpoints, of
// which the newest good one counts. A file's names lose "_orig_mod." and a common "module.".
// `entry` is for ReadTorchFile.
absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal,
                                        std::string_view entry = {});

// Opens and restores. Batch norm's step counters may be absent, as they are from older files.
absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal,
                         std::string_view entry = {});

// Collective. The name of the first tensor that holds a NaN or an infinity on any rank.
std::optional<std::string> FindNonFinite(const State& weights, Communicator& communicator);

// Collective. A SHA-256 over each tensor in order of name: the line "<name> <type> <d0,d1,...>",
// then its bytes in row-major order. It does not depend on how the ranks share the rows.
std::string DigestWeights(const State& weights, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
