#include "workloads/llama/data/text/record.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json_parser.h"
#include "simdjson.h"

namespace trainmark::llama {
namespace {

using simdjson::dom::object;

bool Has(const object& line, std::string_view field) {
  return line[field].error() == simdjson::SUCCESS;
}

absl::StatusOr<std::optional<std::string_view>> StringIn(const object& line,
                                                         std::string_view field) {
  if (!Has(line, field)) return std::nullopt;
  std::string_view text;
  if (line[field].get(text) != simdjson::SUCCESS)
    return BadInput("its '%s' is not a string", field);
  return text;
}

// Returns `otherwise` if there is no such field.
absl::StatusOr<std::vector<int64_t>> NumbersIn(const object& line, std::string_view field,
                                               const std::vector<int64_t>& otherwise) {
  if (!Has(line, field)) return otherwise;
  simdjson::dom::array list;
  if (line[field].get(list) != simdjson::SUCCESS) return BadInput("its '%s' is not a list", field);
  std::vector<int64_t> numbers;
  for (const simdjson::dom::element item : list) {
    if (item.get(numbers.emplace_back()) == simdjson::SUCCESS) continue;
    return BadInput("item %d of its '%s' is not a whole number", numbers.size(), field);
  }
  return numbers;
}

absl::StatusOr<std::vector<uint32_t>> TokensIn(const object& line) {
  constexpr int64_t kIgnored = -100;
  TM_ASSIGN_OR_RETURN(const auto ids, NumbersIn(line, "input_ids", {}));
  TM_ASSIGN_OR_RETURN(const auto labels, NumbersIn(line, "labels", ids));
  TM_ASSIGN_OR_RETURN(const auto mask,
                      NumbersIn(line, "attention_mask", std::vector<int64_t>(ids.size(), 1)));
  if (labels.size() != ids.size() || mask.size() != ids.size()) {
    return BadInput("its 'labels' or 'attention_mask' differs in length from its %d 'input_ids'",
                    ids.size());
  }
  std::vector<uint32_t> tokens;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (mask[i] == 0) continue;
    if (mask[i] != 1) return BadInput("its 'attention_mask' has %d, and not 0 or 1", mask[i]);
    if (ids[i] < 0 || std::cmp_greater_equal(ids[i], kNoLoss))
      return BadInput("its 'input_ids' has %d, which is no token", ids[i]);
    if (labels[i] != ids[i] && labels[i] != kIgnored) {
      return BadInput(
          "item %d of its 'labels' is %d, and must be -100 or the %d of 'input_ids'; do not shift "
          "the labels",
          i + 1, labels[i], ids[i]);
    }
    tokens.push_back(ids[i] + (labels[i] == kIgnored ? kNoLoss : 0));
  }
  return tokens;
}

absl::Status UnknownFields(const object& line) {
  std::vector<std::string> names;
  for (const auto field : line) {
    if (names.size() < 8) names.push_back(absl::CHexEscape(field.key.substr(0, 40)));
  }
  return BadInput(
      "it needs 'text', or 'input' and 'output', or 'input_ids' and 'labels'; it has %s",
      names.empty() ? "no fields" : absl::StrJoin(names, ", "));
}

}  // namespace

std::vector<uint32_t> PromptOf(std::vector<uint32_t> tokens) {
  const auto answer = std::ranges::find_if(tokens, [](uint32_t token) { return token < kNoLoss; });
  if (answer != tokens.begin()) tokens.erase(answer, tokens.end());
  for (uint32_t& token : tokens) token &= ~kNoLoss;
  return tokens;
}

RecordParser::RecordParser() : parser_(std::make_unique<simdjson::dom::parser>()) {}
RecordParser::~RecordParser() = default;

absl::StatusOr<Record> RecordParser::Parse(std::string_view line) {
  const std::string_view bare = absl::StripAsciiWhitespace(line);
  if (bare.starts_with('[') || bare == "{") {
    return BadInput(
        "it is not one JSON object on one line; to convert a list of objects, use `jq -c '.[]' "
        "FILE`");
  }
  object fields;
  if (const auto error = parser_->parse(line.data(), line.size()).get(fields);
      error != simdjson::SUCCESS) {
    if (error == simdjson::UTF8_ERROR)
      return BadInput("it is not UTF-8 text; save it with that encoding");
    // This parser's message says where the mistake is.
    TM_RETURN_IF_ERROR(CheckJsonSyntax(line));
    return BadInput("it is not a JSON object: %s", simdjson::error_message(error));
  }
  Record record;
  if (Has(fields, "input_ids")) {
    TM_ASSIGN_OR_RETURN(record.tokens, TokensIn(fields));
    return record;
  }
  TM_ASSIGN_OR_RETURN(record.text, StringIn(fields, "text"));
  TM_ASSIGN_OR_RETURN(record.input, StringIn(fields, "input"));
  TM_ASSIGN_OR_RETURN(record.output, StringIn(fields, "output"));
  if (!record.text && !record.input) return UnknownFields(fields);
  if (record.text && (record.input || record.output)) {
    return BadInput("it has both 'text' and '%s'; keep the one to train on",
                    record.input ? "input" : "output");
  }
  for (const char* field : {"instruction", "system", "context", "history"}) {
    if (!record.input || !Has(fields, field)) continue;
    return BadInput("its '%s' would be left out; make it part of 'input', or remove it", field);
  }
  return record;
}

}  // namespace trainmark::llama
