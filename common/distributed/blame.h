// Marks on an error that say whose it is.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_
#define TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace trainmark {

// Marks an error that all ranks have, so that the one that happens to report it is not named as its
// origin. OK stays OK.
absl::Status Shared(absl::Status error);
bool IsShared(const absl::Status& error);

// What an error's message says of its origin, for programs.
struct Culprits {
  // One line, without its end. Parse takes only that, or an empty text.
  std::string Serialize() const;
  static Culprits Parse(std::string_view line);

  std::vector<int> ranks;  // Empty if they are not known.
  bool stuck = false;      // Whether it was a timeout, and not a death or an error.
};

absl::Status Blame(absl::Status error, const Culprits& culprits);
Culprits CulpritsOf(const absl::Status& error);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_
