// A run's checkpoints as entries of one folder: their names, links to them, and their removal.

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

// "step-00000120".
std::string CheckpointName(int64_t step);

// By step, newest first. They may be damaged.
absl::StatusOr<std::map<int64_t, Path, std::greater<>>> ListCheckpoints(const Path& parent);

struct Retention {
  std::map<std::string, int64_t> links;  // To be set, by name.
  int keep_latest = 0;                   // 0 keeps all.
  std::optional<int64_t> also_keep;
};

// Sets the links, and removes each checkpoint that is neither among the latest nor the target of
// any link in the folder. So a link of the user's own keeps one too. If a link cannot be set,
// nothing is removed.
absl::Status TidyCheckpoints(const Path& parent, const Retention& retention);

// Renames those after `step` to <name>.damaged, so that they never count among the latest, and
// removes the links that lead nowhere.
absl::Status SetAsideCheckpointsAfter(const Path& parent, int64_t step);

// Removes those after `step`, and the links to them.
absl::Status RemoveCheckpointsAfter(const Path& parent, int64_t step);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_CHECKPOINT_COLLECTION_H_
