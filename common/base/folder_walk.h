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

// Where a recursive listing stands. It keeps symbolic links from leading the listing in circles. A
// folder that links lead to twice in another way is listed twice, since that may be meant.
//
//   TM_ASSIGN_OR_RETURN(const std::optional<FolderWalk> deeper, walk.Enter(folder));
//   if (deeper) TM_RETURN_IF_ERROR(List(folder, *deeper));
class FolderWalk {
 public:
  static constexpr int kMaxVisits = 1000;

  explicit FolderWalk(const Path& root) : way_{RealPath(root)} {}

  // Nothing if `folder` is one that the walk is in, or holds one. Bad input once the walk has come
  // to it kMaxVisits times, since links that fork at each level multiply without end.
  absl::StatusOr<std::optional<FolderWalk>> Enter(const Path& folder) const {
    const Path real = RealPath(folder);
    const auto holds = [&](const Path& entered) {
      return std::ranges::mismatch(real, entered).in1 == real.end();
    };
    if (std::ranges::any_of(way_, holds)) return std::nullopt;
    if (++(*visits_)[real] > kMaxVisits) {
      return BadInput("symbolic links lead to %s in more than %d ways", real.string(), kMaxVisits);
    }
    FolderWalk deeper = *this;
    deeper.way_.push_back(real);
    return deeper;
  }

 private:
  // A folder that cannot be reached is named when it is listed.
  static Path RealPath(const Path& folder) {
    std::error_code unreachable;
    const Path real = canonical(folder, unreachable);
    return unreachable ? folder : real;
  }

  std::vector<Path> way_;  // From the root down, without links.
  std::shared_ptr<std::map<Path, int>> visits_ = std::make_shared<std::map<Path, int>>();
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FOLDER_WALK_H_
