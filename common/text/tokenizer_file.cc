#include "common/text/tokenizer_file.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "simdjson.h"

namespace trainmark {
namespace {

// The parser is simdjson, since Json takes quadratic time for an object of 100,000 keys. A value
// converts to the type that its reader wants, or throws.
using Value = simdjson::simdjson_result<simdjson::dom::element>;

// What ByteLevel splits by. It is GPT-2's pattern, which the file does not spell out.
constexpr std::string_view kByteLevelPattern =
    R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

bool IsAbsent(const Value& value) { return value.error() != simdjson::SUCCESS || value.is_null(); }
bool IsTrue(const Value& value) { return !IsAbsent(value) && bool{value}; }
std::string_view TextOf(const Value& value) { return value.get_string(); }

absl::Status Unsupported(std::string_view what, std::string_view name = "") {
  return BadInput(
      "it has %s%s, which is not implemented; only byte-level BPE is read, as in Llama 3 and "
      "SmolLM2",
      what, absl::CHexEscape(name.substr(0, 60)));
}

Token TokenOf(const Value& value) {
  constexpr uint64_t kMaxTokens = 10'000'000;
  if (uint64_t{value} >= kMaxTokens) throw simdjson::simdjson_error(simdjson::NUMBER_OUT_OF_RANGE);
  return uint64_t{value};
}

// Returns the steps of a stage. A stage may be null, one step, or a Sequence with a list under
// `key`.
std::vector<Value> StepsOf(const Value& stage, std::string_view key) {
  if (IsAbsent(stage)) return {};
  if (TextOf(stage["type"]) != "Sequence") return {stage};
  std::vector<Value> steps;
  for (simdjson::dom::element step : stage[key].get_array()) {
    std::ranges::copy(StepsOf(Value(simdjson::dom::element(step)), key), std::back_inserter(steps));
  }
  return steps;
}

// The file spells a printable byte as the code point of its value, and the other bytes in order
// from U+0100. Returns nullopt for a spelling with any other code point.
std::optional<std::string> BytesSpelledBy(std::string_view spelling) {
  static constexpr auto kByteOf = [] {
    std::array<int, 256 + 68> bytes;
    bytes.fill(-1);
    for (int byte = 0, next = 256; byte < 256; ++byte) {
      const bool is_printable = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
      bytes[is_printable ? byte : next++] = byte;
    }
    return bytes;
  }();
  std::string bytes;
  for (size_t i = 0; i < spelling.size(); ++i) {
    size_t point = static_cast<unsigned char>(spelling[i]);
    if (point >= 0xE0) return std::nullopt;
    if (point >= 0x80) point = (point & 0x1F) << 6 | (spelling[++i] & 0x3F);
    if (point >= kByteOf.size() || kByteOf[point] < 0) return std::nullopt;
    bytes += static_cast<char>(kByteOf[point]);
  }
  return bytes;
}

absl::Status CheckModel(const Value& model) {
  if (!IsAbsent(model["type"]) && TextOf(model["type"]) != "BPE") {
    return Unsupported("the model ", TextOf(model["type"]));
  }
  if (IsTrue(model["byte_fallback"])) return Unsupported("SentencePiece's byte_fallback");
  if (!IsAbsent(model["dropout"]) && double{model["dropout"]} != 0) return Unsupported("dropout");
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (!IsAbsent(model[key]) && !TextOf(model[key]).empty()) return Unsupported(key);
  }
  return absl::OkStatus();
}

absl::Status ReadModel(const Value& model, TokenizerFile& file) {
  file.ignores_merges = IsTrue(model["ignore_merges"]);
  absl::flat_hash_map<std::string_view, Token> by_spelling;
  for (const auto [spelling, id] : model["vocab"].get_object()) {
    const Token token = by_spelling[spelling] = TokenOf(Value(simdjson::dom::element(id)));
    const std::optional<std::string> bytes = BytesSpelledBy(spelling);
    if (!bytes) continue;
    file.vocabulary[*bytes] = token;
    if (bytes->size() == 1)
      file.byte_pairs.bytes[static_cast<unsigned char>(bytes->front())] = token;
  }
  if (!IsAbsent(model["unk_token"]) &&
      std::ranges::count(file.byte_pairs.bytes, std::optional<Token>()) > 0) {
    return Unsupported("an unk_token for the bytes that it lacks");
  }
  for (uint32_t rank = 0; const simdjson::dom::element merge : model["merges"].get_array()) {
    const std::pair<std::string_view, std::string_view> pair =
        merge.is_array() ? std::pair(TextOf(merge.at(0)), TextOf(merge.at(1)))
                         : std::pair<std::string_view, std::string_view>(
                               absl::StrSplit(std::string_view(merge), absl::MaxSplits(' ', 1)));
    const auto left = by_spelling.find(pair.first);
    const auto right = by_spelling.find(pair.second);
    const auto result = by_spelling.find(absl::StrCat(pair.first, pair.second));
    if (left == by_spelling.end() || right == by_spelling.end() || result == by_spelling.end()) {
      return BadInput("merge %d has a token that the vocabulary lacks", rank + 1);
    }
    file.byte_pairs.merges[{left->second, right->second}] = {rank++, result->second};
  }
  return absl::OkStatus();
}

// Returns the pattern by which a pre-tokenizer splits, which is empty if it does not.
absl::StatusOr<std::string_view> ExpressionOf(const Value& step) {
  const std::string_view type = TextOf(step["type"]);
  if (type == "Digits") return IsTrue(step["individual_digits"]) ? R"(\p{N})" : R"(\p{N}+)";
  if (type == "ByteLevel") {
    if (IsTrue(step["add_prefix_space"])) return Unsupported("add_prefix_space");
    return IsAbsent(step["use_regex"]) || IsTrue(step["use_regex"]) ? kByteLevelPattern : "";
  }
  if (type != "Split") return Unsupported("the pre_tokenizer ", type);
  if (TextOf(step["behavior"]) != "Isolated")
    return Unsupported("a Split with the behavior ", TextOf(step["behavior"]));
  if (IsAbsent(step["pattern"]["Regex"])) return Unsupported("a Split without a Regex");
  return TextOf(step["pattern"]["Regex"]);
}

absl::Status ReadSplits(const Value& stage, TokenizerFile& file) {
  constexpr size_t kMaxSteps = 16;
  const std::vector<Value> steps = StepsOf(stage, "pretokenizers");
  if (steps.size() > kMaxSteps) return Unsupported("more than 16 pre-tokenizers");
  bool has_bytes = false;
  for (const Value& step : steps) {
    if (has_bytes) return Unsupported("a pre_tokenizer after ByteLevel");
    has_bytes = TextOf(step["type"]) == "ByteLevel";
    TM_ASSIGN_OR_RETURN(const std::string_view expression, ExpressionOf(step));
    if (expression.empty()) continue;
    TM_ASSIGN_OR_RETURN(file.splits.emplace_back(), Pattern::Compile(expression));
  }
  return has_bytes ? absl::OkStatus() : Unsupported("a model without the pre_tokenizer ByteLevel");
}

absl::Status ReadAddedTokens(const Value& list, TokenizerFile& file) {
  if (IsAbsent(list)) return absl::OkStatus();
  for (const simdjson::dom::element added : list.get_array()) {
    for (const char* option : {"single_word", "lstrip", "rstrip"}) {
      if (IsTrue(added[option])) return Unsupported("an added token with ", option);
    }
    const std::string_view text = TextOf(added["content"]);
    if (text.size() > kMaxAddedTokenBytes)
      return Unsupported("an added token of more than 128 bytes");
    if (text.empty()) continue;
    file.added_tokens.push_back(
        {std::string(text), TokenOf(added["id"]), IsTrue(added["normalized"])});
  }
  return absl::OkStatus();
}

absl::Status ReadPrefix(const Value& stage, TokenizerFile& file) {
  for (const Value& step : StepsOf(stage, "processors")) {
    const std::string_view type = TextOf(step["type"]);
    if (type == "ByteLevel") continue;  // It changes only offsets.
    if (type != "TemplateProcessing") return Unsupported("the post_processor ", type);
    for (const simdjson::dom::element item : step["single"].get_array()) {
      if (IsAbsent(item["SpecialToken"])) break;
      const Value special = step["special_tokens"][TextOf(item["SpecialToken"]["id"])];
      for (const simdjson::dom::element id : special["ids"].get_array()) {
        if (file.prefix.size() == 16) return Unsupported("more than 16 tokens before a text");
        file.prefix.push_back(TokenOf(Value(simdjson::dom::element(id))));
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<TokenizerFile> ReadTokenizer(const Value& root) {
  TokenizerFile file;
  TM_RETURN_IF_ERROR(CheckModel(root["model"]));
  if (const std::vector<Value> steps = StepsOf(root["normalizer"], "normalizers"); !steps.empty()) {
    return Unsupported("the normalizer ", TextOf(steps[0]["type"]));
  }
  TM_RETURN_IF_ERROR(ReadSplits(root["pre_tokenizer"], file));
  TM_RETURN_IF_ERROR(ReadModel(root["model"], file));
  TM_RETURN_IF_ERROR(ReadAddedTokens(root["added_tokens"], file));
  TM_RETURN_IF_ERROR(ReadPrefix(root["post_processor"], file));
  return file;
}

}  // namespace

absl::StatusOr<TokenizerFile> ParseTokenizerFile(std::string_view json) {
  simdjson::dom::parser parser;
  const Value root = parser.parse(json.data(), json.size());
  if (root.error() != simdjson::SUCCESS) return BadInput("it is cut short or is not JSON");
  if (IsAbsent(root["model"])) return BadInput("it has no model, so it is not a tokenizer.json");
  try {
    return ReadTokenizer(root);
  } catch (const simdjson::simdjson_error& error) {
    return BadInput("it is not a sound tokenizer.json: %s", error.what());
  }
}

}  // namespace trainmark
