// GoogleTest matchers for absl::Status and absl::StatusOr.
//
//   EXPECT_THAT(config.Override("epochs=x"), IsBadInputNaming("epochs"));

#ifndef TRAINMARK_COMMON_TESTING_STATUS_MATCHERS_H_
#define TRAINMARK_COMMON_TESTING_STATUS_MATCHERS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"

namespace trainmark {

using absl_testing::IsOk;
using absl_testing::IsOkAndHolds;

// Matches an error by code and message. It replaces Abseil's StatusIs, which needs a library that
// the Abseil package omits.
MATCHER_P2(IsError, code, message, "") {
  const absl::Status status = [](const auto& result) {
    if constexpr (requires { result.status(); }) {
      return result.status();
    } else {
      return result;
    }
  }(arg);
  return status.code() == code &&
         testing::ExplainMatchResult(message, std::string(status.message()), result_listener);
}

// Matches a Status or StatusOr that is bad input and whose message holds all of `parts`.
template <typename... Parts>
auto IsBadInputNaming(const Parts&... parts) {
  return IsError(absl::StatusCode::kInvalidArgument,
                 testing::AllOf(testing::HasSubstr(std::string(parts))...));
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_STATUS_MATCHERS_H_
