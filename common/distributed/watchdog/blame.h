// Status payloads that record which ranks an error came from.

#ifndef TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_BLAME_H_
#define TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_BLAME_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace trainmark {

// Marks an error that all ranks have, so that the rank that happens to report it is not named as
// its origin. An OK status stays OK.
absl::Status MarkShared(absl::Status error);
bool IsShared(const absl::Status& error);

// The ranks that an error's message blames, in a form that programs can read.
struct Culprits {
  // Serialize returns one line without a newline. Parse accepts only such a line or an empty
  // string.
  std::string Serialize() const;
  static Culprits Parse(std::string_view line);

  std::vector<int> ranks;  // Empty if the ranks at fault are unknown.
  bool stuck = false;      // True for a timeout, and false for a death or an error.
};

// Attaches `culprits` to an error, from which CulpritsOf reads them back.
absl::Status WithCulprits(absl::Status error, const Culprits& culprits);
Culprits CulpritsOf(const absl::Status& error);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_WATCHDOG_BLAME_H_
