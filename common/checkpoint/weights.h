// Loads, checks and digests a model's weights and buffers, without the rest of a run's state.

#ifndef TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
#define TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/stored_state.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/journal.h"

namespace trainmark {

// The folder of checkpoints within a run folder.
inline constexpr std::string_view kCheckpointsFolder = "checkpoints";

// The name of the embedded configuration among the text entries of the weights.
inline constexpr char kConfigText[] = "trainmark_config";

// Opens the weights at `path`, which is a checkpoint, a run folder, a run's folder of checkpoints,
// or what FindWeightFiles takes. For a run, the newest undamaged checkpoint is used. In a file,
// "_orig_mod." is removed from the names, and so is a "module." prefix that all names have. `entry`
// is passed to ReadTorchFile. With a `communicator` the call is collective, and the ranks share the
// verifying of a checkpoint.
absl::StatusOr<StoredState> OpenWeights(const Path& path, Journal& journal,
                                        std::string_view entry = {},
                                        Communicator* communicator = nullptr);

// Gives stored tensors the names of a model, which `is_known` recognises. It applies `rename`,
// which may be null. If the model is below a prefix, such as Lightning's "model.", it also removes
// that prefix and drops the tensors outside it. Two prefixes that fit equally well are bad input.
absl::StatusOr<StoredState> WithModelNames(StoredState stored, const Renaming& rename,
                                           absl::FunctionRef<bool(const std::string&)> is_known,
                                           Journal& journal);

struct LoadOptions {
  std::string_view entry = {};  // For OpenWeights.
  bool for_training = false;    // Whether the head may keep its initial values. See LoadRules.
  Communicator* communicator = nullptr;  // For OpenWeights.
};

// Opens the weights and copies them into `weights`, following its LoadRules. Batch norm's
// num_batches_tracked may be absent, as it is from older files.
absl::Status LoadWeights(const Path& path, const State& weights, Journal& journal,
                         const LoadOptions& options = {});

// Collective. Returns the name of the first tensor that holds a NaN or an infinity on any rank.
std::optional<std::string> FindNonFinite(const State& weights, Communicator& communicator);

// Collective. Returns a SHA-256 of the tensors in order of name. Each contributes the line "<name>
// <type> <d0,d1,...>" and then its bytes in row-major order. The result does not depend on how the
// rows are sharded.
std::string DigestWeights(const State& weights, Communicator& communicator);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_WEIGHTS_H_
