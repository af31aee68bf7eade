// Splits UTF-8 text with a regular expression, over PCRE2. RE2 lacks the look-ahead that the
// patterns of GPT-2 and Llama 3 need.

#ifndef TRAINMARK_COMMON_TEXT_PATTERN_H_
#define TRAINMARK_COMMON_TEXT_PATTERN_H_

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

struct pcre2_real_code_8;  // NOLINT(readability-identifier-naming): PCRE2's name.

namespace trainmark {

// A compiled pattern. Any thread may use it.
class Pattern {
 public:
  // Character classes cover all of Unicode, and \s is its property White_Space.
  static absl::StatusOr<Pattern> Compile(std::string_view expression);

  // Calls `visit` with each match and each gap between matches, in order, and never with an empty
  // piece. `text` must be valid UTF-8. A pattern that backtracks without end is bad input.
  absl::Status Split(std::string_view text,
                     absl::FunctionRef<absl::Status(std::string_view)> visit) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TEXT_PATTERN_H_
