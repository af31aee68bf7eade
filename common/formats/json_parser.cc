#include "common/formats/json_parser.h"

#include <algorithm>
#include <cstring>
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {

absl::Status CheckJsonDepth(std::string_view text) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    quoted ^= letter == '"';
    if (quoted) continue;
    depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    if (depth > kMaxJsonDepth) return BadInput("it is nested more than %d deep", kMaxJsonDepth);
  }
  return absl::OkStatus();
}

absl::StatusOr<Json> ParseJson(std::string_view text) {
  TM_RETURN_IF_ERROR(CheckJsonDepth(text));
  try {
    return absl::StatusOr<Json>(std::in_place, Json::parse(text));
  } catch (const Json::exception& error) {
    // It starts with its code in brackets, and ends by quoting input of any length.
    const std::string_view cause = std::strchr(error.what(), ' ') + 1;
    return BadInput("it is cut short or is not JSON: %s",
                    cause.substr(0, std::min<size_t>(cause.find("; last read"), 200)));
  }
}

absl::StatusOr<Json> ParseJsonObject(std::string_view text) {
  absl::StatusOr<Json> json = ParseJson(text);
  if (json.ok() && !json->is_object()) return BadInput("it is not a JSON object");
  return json;
}

}  // namespace trainmark
