#include "common/formats/json_parser.h"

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
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) return BadInput("it is not JSON, or is cut short");
  return absl::StatusOr<Json>(std::in_place, std::move(json));
}

absl::StatusOr<Json> ParseJsonObject(std::string_view text) {
  absl::StatusOr<Json> json = ParseJson(text);
  if (json.ok() && !json->is_object()) return BadInput("it is not a JSON object");
  return json;
}

}  // namespace trainmark
