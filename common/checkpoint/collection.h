// Manages the folder that holds a run's checkpoints: their names, the symbolic links to them, and
// the removal of old ones.

#ifndef TRAINMARK_COMMON_CHECKPOINT_COLLECTION_H_
#define TRAINMARK_COMMON_CHECKPOINT_COLLECTION_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

inline constexpr char kLatestLink[] = "latest";

// Returns the name of a checkpoint's folder, such as "step-00000120".
std::string CheckpointName(int64_t step);

// Returns the checkpoints' folders by step, newest first. It does not check them for damage.
absl::StatusOr<std::map<int64_t, Path, std::greater<>>> ListCheckpoints(const Path& parent);

// Which checkpoints to keep.
struct Retention {
  std::map<std::string, int64_t> links;  // Symbolic links to set, from name to step.
  int keep_latest = 0;                   // How many of the newest to keep. 0 keeps all.
  std::optional<int64_t> also_keep;      // The step of one more checkpoint to keep.
};

// Sets the links, and then removes each checkpoint that `retention` does not keep and that no link
// in the folder points to. A link that the user has made therefore also protects a checkpoint. If a
// link cannot be set, nothing is removed.
absl::Status TidyCheckpoints(const Path& parent, const Retention& retention);

// Renames the checkpoints after `step` to <name>.damaged, so that they never count among the
// newest, and removes dangling links.
absl::Status SetAsideCheckpointsAfter(const Path& parent, int64_t step);

// Removes the checkpoints after `step`, and the links to them.
absl::Status RemoveCheckpointsAfter(const Path& parent, int64_t step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_COLLECTION_H_
