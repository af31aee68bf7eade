// Reads JSON that Trainmark did not just make itself. Copying, comparing and printing a value all
// recurse, so its depth needs a limit.

#ifndef TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_
#define TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/formats/json.h"

namespace trainmark {

inline constexpr int kMaxJsonDepth = 100;
inline constexpr std::string_view kNotJson = "it is cut short or is not JSON";

// Bad input if lists and objects lie deeper within each other than that. It takes no memory.
// A parsed value takes up to a hundred bytes, so their number may need a limit too.
absl::Status CheckJsonSize(std::string_view text, int64_t max_values = INT64_MAX);

// Bad input that says kNotJson, and where. It builds no value.
absl::Status CheckJsonSyntax(std::string_view text);

absl::StatusOr<Json> ParseJson(std::string_view text);

// Bad input too if it is anything but an object.
absl::StatusOr<Json> ParseJsonObject(std::string_view text);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_JSON_PARSER_H_
