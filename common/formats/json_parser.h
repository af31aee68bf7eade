// Parses untrusted JSON. The nesting depth is limited because copying, comparing and printing a
// Json value are all recursive.

#ifndef TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_
#define TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/formats/json.h"

namespace trainmark {

inline constexpr int kMaxJsonDepth = 100;
inline constexpr std::string_view kNotJson = "it is cut short or is not JSON";

// Returns bad input if `text` nests deeper than kMaxJsonDepth or has more than `max_values` values.
// The check allocates no memory. Limit the values of a large input, because each takes up to a
// hundred bytes once parsed.
absl::Status CheckJsonSize(std::string_view text, int64_t max_values = INT64_MAX);

// Checks the syntax without building a value. The error is bad input, and gives kNotJson and the
// position of the mistake.
absl::Status CheckJsonSyntax(std::string_view text);

absl::StatusOr<Json> ParseJson(std::string_view text);

// Like ParseJson, but any value other than an object is also bad input.
absl::StatusOr<Json> ParseJsonObject(std::string_view text);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_
