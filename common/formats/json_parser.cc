#include "common/formats/json_parser.h"

#include <string>

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

struct SyntaxCheck : nlohmann::detail::json_sax_acceptor<Json> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the parser is a template.
  bool parse_error(size_t /*byte*/, const std::string& /*token*/, const Json::exception& error) {
    // The message starts with a code in brackets, and may end by quoting input of any length.
    const std::string_view message = error.what();
    complaint = message.substr(message.find("] ") + 2, 200);
    return false;
  }

  std::string complaint;
};

}  // namespace

absl::Status CheckJsonSize(std::string_view text, int64_t max_values) {
  int64_t depth = 0;
  int64_t values = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    quoted ^= letter == '"';
    if (quoted) continue;
    depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    if (depth > kMaxJsonDepth) return BadInput("it is nested more than %d deep", kMaxJsonDepth);
    values += letter == ',' || letter == '[' || letter == '{';
    if (values > max_values) return BadInput("it has more than %d values", max_values);
  }
  return absl::OkStatus();
}

absl::Status CheckJsonSyntax(std::string_view text) {
  SyntaxCheck check;
  if (Json::sax_parse(text, &check)) return absl::OkStatus();
  return BadInput("%s: %s", kNotJson, check.complaint);
}

absl::StatusOr<Json> ParseJson(std::string_view text) {
  TM_RETURN_IF_ERROR(CheckJsonSize(text));
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) return CheckJsonSyntax(text);
  return absl::StatusOr<Json>(std::in_place, std::move(json));
}

absl::StatusOr<Json> ParseJsonObject(std::string_view text) {
  absl::StatusOr<Json> json = ParseJson(text);
  if (json.ok() && !json->is_object()) return BadInput("it is not a JSON object");
  return json;
}

}  // namespace trainmark
