// Protects a recursive folder listing from cycles of symbolic links.

#ifndef TRAINMARK_COMMON_BASE_FOLDER_WALK_H_
#define TRAINMARK_COMMON_BASE_FOLDER_WALK_H_

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <system_error>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/status.h"

namespace trainmark {

// The current position of a recursive listing. A folder that several links lead to without forming
// a cycle is listed once per link, since the user may intend that.
//
//   TM_ASSIGN_OR_RETURN(const std::optional<FolderWalk> deeper, walk.Enter(folder));
//   if (deeper) TM_RETURN_IF_ERROR(List(folder, *deeper));
class FolderWalk {
 public:
  static constexpr int kMaxVisits = 1000;

  explicit FolderWalk(const Path& root) : ancestors_{RealPath(root)} {}

  // Returns the position inside `folder`, or nullopt if entering it would form a cycle: `folder`
  // is, or contains, a folder that the walk is already inside. Entering one folder more than
  // kMaxVisits times is bad input, because links that fork at every level multiply the paths
  // exponentially.
  absl::StatusOr<std::optional<FolderWalk>> Enter(const Path& folder) const {
    const Path real = RealPath(folder);
    const auto holds = [&](const Path& entered) {
      return std::ranges::mismatch(real, entered).in1 == real.end();
    };
    if (std::ranges::any_of(ancestors_, holds)) return std::nullopt;
    if (++(*visits_)[real] > kMaxVisits) {
      return BadInput("symbolic links lead to %s in more than %d ways", real.string(), kMaxVisits);
    }
    FolderWalk deeper = *this;
    deeper.ancestors_.push_back(real);
    return deeper;
  }

 private:
  // Returns an unreachable folder unchanged. The caller's attempt to list it reports the error.
  static Path RealPath(const Path& folder) {
    std::error_code unreachable;
    const Path real = canonical(folder, unreachable);
    return unreachable ? folder : real;
  }

  std::vector<Path> ancestors_;  // Canonical paths, from the root to the current folder.
  std::shared_ptr<std::map<Path, int>> visits_ = std::make_shared<std::map<Path, int>>();
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FOLDER_WALK_H_
