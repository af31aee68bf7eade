// Trainmark distinguishes two kinds of error. Bad input (InvalidArgument) is for the user to fix,
// and ends a program with exit code 2. Any other error is a failure while running, and gives exit
// code 1.
//
//   if (size < 1) return BadInput("the size is %d; use at least 1", size);
//   TM_RETURN_IF_ERROR(At(path.string(), CheckHeader(text)));

#ifndef TRAINMARK_COMMON_BASE_STATUS_H_
#define TRAINMARK_COMMON_BASE_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace trainmark {

// An error in usage, configuration or data. Say where, what was found, and what to do.
template <typename... Args>
absl::Status BadInput(const absl::FormatSpec<Args...>& format, const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

inline bool IsBadInput(const absl::Status& status) { return absl::IsInvalidArgument(status); }

// Like absl::Status::Update, but if both are bad input, keeps both messages, so that the user can
// mend both mistakes before the next run.
inline absl::Status BothErrors(const absl::Status& first, const absl::Status& second) {
  if (!IsBadInput(first) || second.ok()) return first.ok() ? second : first;
  if (!IsBadInput(second) || first == second) return second;
  return BadInput("%s\n%s", first.message(), second.message());
}

// Prefixes the message of an error with "<place>: ". An OK status is returned unchanged.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status placed(status.code(), absl::StrCat(place, ": ", status.message()));
  status.ForEachPayload([&](auto type, const auto& payload) { placed.SetPayload(type, payload); });
  return placed;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_STATUS_H_
