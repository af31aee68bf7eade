#ifndef TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_
#define TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace trainmark {

inline constexpr char kSharedMark[] = "trainmark/shared";

// Marks an error that all ranks have, so that the one that happens to report it is not named as its
// origin. OK stays OK.
inline absl::Status Shared(absl::Status error) {
  error.SetPayload(kSharedMark, absl::Cord());
  return error;
}

inline bool IsShared(const absl::Status& error) {
  return error.GetPayload(kSharedMark).has_value();
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DISTRIBUTED_BLAME_H_
