// Early returns for functions that return absl::Status or absl::StatusOr.

#ifndef TRAINMARK_COMMON_BASE_STATUS_MACROS_H_
#define TRAINMARK_COMMON_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns the status that `expression` yields, unless it is OK.
#define TM_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status tm_status = (expression); !tm_status.ok()) return tm_status; \
  } while (false)

// Moves the value of a StatusOr into `target`, which may be a declaration, or returns its error.
//   TM_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
#define TM_ASSIGN_OR_RETURN(target, ...) \
  TM_ASSIGN_OR_RETURN_VIA(TM_JOIN(tm_result_, __LINE__), target, __VA_ARGS__)

#define TM_ASSIGN_OR_RETURN_VIA(result, target, ...)   \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
#define TM_JOIN(a, b) TM_JOIN_EXPANDED(a, b)
#define TM_JOIN_EXPANDED(a, b) a##b

#endif  // TRAINMARK_COMMON_BASE_STATUS_MACROS_H_
