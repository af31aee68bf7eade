// Support for libFuzzer targets. Each fuzzer defines Fuzz, which must not crash or fail a CHECK on
// any input.

#ifndef TRAINMARK_COMMON_TESTING_FUZZING_H_
#define TRAINMARK_COMMON_TESTING_FUZZING_H_

#include <string_view>

#include "absl/log/absl_check.h"
#include "absl/status/status.h"
#include "common/base/status.h"

namespace trainmark {

void Fuzz(std::string_view input);

// Returns whether a parser accepted its input. Fails a CHECK on any error other than bad input.
inline bool Accepted(const absl::Status& status) {
  ABSL_CHECK(status.ok() || IsBadInput(status)) << status;
  return status.ok();
}

inline void CheckLiesWithin(std::string_view part, std::string_view whole) {
  ABSL_CHECK(part.empty() || (part.begin() >= whole.begin() && part.end() <= whole.end()));
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_FUZZING_H_
