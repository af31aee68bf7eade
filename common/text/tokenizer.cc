#include "common/text/tokenizer.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "simdjson.h"

namespace trainmark {

absl::StatusOr<Tokenizer> Tokenizer::Parse(std::string_view json) {
  TM_ASSIGN_OR_RETURN(TokenizerFile file, ParseTokenizerFile(json));
  return Tokenizer(std::move(file));
}

Tokenizer::Tokenizer(TokenizerFile file) : file_(std::move(file)) {
  for (const auto& [bytes, token] : file_.vocabulary) bytes_of_[token] = bytes;
  for (const auto& [text, token, is_normalized] : file_.added_tokens) {
    Literals& literals = literals_[is_normalized];
    literals.tokens[text] = token;
    literals.lengths[static_cast<unsigned char>(text[0])].set(text.size());
    bytes_of_[token] = text;
  }
  for (const auto& [token, bytes] : bytes_of_) size_ = std::max<int64_t>(size_, token + 1);
}

absl::Status Tokenizer::Encode(std::string_view text, std::vector<Token>& tokens) const {
  if (!simdjson::validate_utf8(text))
    return BadInput("it is not UTF-8 text; save it with that encoding");
  return CutLiterals(0, text, tokens);
}

const std::pair<const std::string, Token>* Tokenizer::Literals::MatchAt(
    std::string_view text) const {
  const auto& possible = lengths[static_cast<unsigned char>(text[0])];
  if (possible.none()) return nullptr;
  for (size_t length = std::min(text.size(), kMaxAddedTokenBytes); length > 0; --length) {
    if (!possible[length]) continue;
    if (const auto found = tokens.find(text.substr(0, length)); found != tokens.end())
      return &*found;
  }
  return nullptr;
}

absl::Status Tokenizer::CutLiterals(size_t stage, std::string_view text,
                                    std::vector<Token>& tokens) const {
  if (stage == literals_.size()) return SplitAndMerge(0, text, tokens);
  for (size_t place = 0; place < text.size();) {
    const auto* literal = literals_[stage].MatchAt(text.substr(place));
    if (literal == nullptr) {
      ++place;
      continue;
    }
    TM_RETURN_IF_ERROR(CutLiterals(stage + 1, text.substr(0, place), tokens));
    tokens.push_back(literal->second);
    text.remove_prefix(std::exchange(place, 0) + literal->first.size());
  }
  return CutLiterals(stage + 1, text, tokens);
}

absl::Status Tokenizer::SplitAndMerge(size_t stage, std::string_view text,
                                      std::vector<Token>& tokens) const {
  if (text.empty()) return absl::OkStatus();
  if (stage < file_.splits.size()) {
    return file_.splits[stage].Split(
        text, [&](std::string_view piece) { return SplitAndMerge(stage + 1, piece, tokens); });
  }
  const auto whole = file_.ignores_merges ? file_.vocabulary.find(text) : file_.vocabulary.end();
  if (whole != file_.vocabulary.end()) {
    tokens.push_back(whole->second);
  } else {
    file_.byte_pairs.Encode(text, tokens);
  }
  return absl::OkStatus();
}

std::string Tokenizer::Decode(std::span<const Token> tokens) const {
  std::string text;
  for (const Token token : tokens) {
    if (const auto found = bytes_of_.find(token); found != bytes_of_.end()) text += found->second;
  }
  return text;
}

std::optional<Token> Tokenizer::Find(std::string_view text) const {
  for (const auto* tokens : {&literals_[0].tokens, &literals_[1].tokens, &file_.vocabulary}) {
    if (const auto found = tokens->find(text); found != tokens->end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace trainmark
