// Guards against validation samples that also occur in the training data, which would make the
// metrics meaningless.

#ifndef TRAINMARK_COMMON_DATA_OVERLAP_H_
#define TRAINMARK_COMMON_DATA_OVERLAP_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/logging/journal.h"

namespace trainmark {

// `shared` of the `total` validation samples are also training samples. If that is more than half,
// returns bad input unless `allowed` is set. Any other overlap is noted in the journal. `kind` is a
// plural noun for the message, such as "images".
inline absl::Status CheckOverlap(int64_t shared, int64_t total, std::string_view kind, bool allowed,
                                 Journal& journal) {
  if (shared == 0) return absl::OkStatus();
  const std::string finding =
      absl::StrFormat("%d of %d validation %s are also training %s", shared, total, kind, kind);
  if (2 * shared > total && !allowed) {
    return BadInput("%s; keep the splits apart, or add allow.overlapping_splits=true", finding);
  }
  journal.Say("note: " + finding);
  return absl::OkStatus();
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_DATA_OVERLAP_H_
