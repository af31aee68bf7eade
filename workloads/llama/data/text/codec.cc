#include "workloads/llama/data/text/codec.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/sha256.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/formats/json_parser.h"

namespace trainmark::llama {
namespace {

absl::StatusOr<std::string> ReadTextUpTo(const Path& file, uintmax_t megabytes) {
  if (std::error_code unreadable;
      is_regular_file(file, unreadable) && file_size(file) > megabytes << 20) {
    return BadInput("%s has more than %d MiB", file.string(), megabytes);
  }
  return ReadTextFile(file);
}

// Returns null if there is no such file or field.
absl::StatusOr<Json> FieldOfFile(const Path& file, const char* field) {
  if (!Exists(file)) return absl::StatusOr<Json>(std::in_place);
  TM_ASSIGN_OR_RETURN(const std::string text, ReadTextUpTo(file, 4));
  const absl::StatusOr<Json> object = ParseJsonObject(text);
  TM_RETURN_IF_ERROR(At(file.string(), object.status()));
  return absl::StatusOr<Json>(std::in_place, object->value(field, Json()));
}

// Returns the tokens that the files in `folder` name as EOS, the tokenizer's own first.
absl::StatusOr<std::vector<Token>> NamedEnds(const Path& folder, const Tokenizer& tokenizer) {
  std::vector<Token> ends;
  TM_ASSIGN_OR_RETURN(const Json named, FieldOfFile(folder / "tokenizer_config.json", "eos_token"));
  if (const Json text = named.is_object() ? named.value("content", Json()) : named;
      text.is_string()) {
    if (const std::optional<Token> token = tokenizer.Find(text.get<std::string>()))
      ends.push_back(*token);
  }
  for (const char* name : {"config.json", "generation_config.json"}) {
    TM_ASSIGN_OR_RETURN(const Json ids, FieldOfFile(folder / name, "eos_token_id"));
    // Iterating over a number visits that number.
    for (const Json& id : ids) {
      if (id.is_number_unsigned() && id < tokenizer.size()) ends.push_back(id.get<Token>());
    }
  }
  for (const char* usual : {"<|endoftext|>", "<|end_of_text|>"}) {
    if (const std::optional<Token> token = tokenizer.Find(usual); token && ends.empty())
      ends.push_back(*token);
  }
  return ends;
}

}  // namespace

Path TokenizerPath(const InputConfig& input) {
  const Path path = input.tokenizer();
  return IsFolder(path) ? path / "tokenizer.json" : path;
}

absl::StatusOr<std::map<std::string, std::string>> TokenizerFiles(const InputConfig& input) {
  std::map<std::string, std::string> files;
  if (input.tokenizer().empty()) return files;
  const Path path = TokenizerPath(input);
  TM_ASSIGN_OR_RETURN(files["tokenizer.json"], ReadTextUpTo(path, 256));
  for (const char* name : {"tokenizer_config.json", "special_tokens_map.json", "config.json",
                           "generation_config.json", "chat_template.jinja", "tokenizer.model"}) {
    if (!Exists(path.parent_path() / name)) continue;
    TM_ASSIGN_OR_RETURN(files[name], ReadFile(path.parent_path() / name));
  }
  return files;
}

absl::StatusOr<Codec> Codec::Open(const InputConfig& input) {
  if (input.tokenizer().empty()) {
    return BadInput(
        "text needs a tokenizer; give --weights a folder that has a tokenizer.json, or add "
        "input.tokenizer=PATH");
  }
  const Path path = TokenizerPath(input);
  if (path.extension() == ".model") {
    return BadInput("%s: SentencePiece's and tiktoken's files are not read; give a tokenizer.json",
                    path.string());
  }
  if (!Exists(path))
    return BadInput("there is no %s; name the tokenizer with input.tokenizer=PATH", path.string());
  TM_ASSIGN_OR_RETURN(const std::string json, ReadTextUpTo(path, 256));
  absl::StatusOr<Tokenizer> tokenizer = Tokenizer::Parse(json);
  TM_RETURN_IF_ERROR(At(path.string(), tokenizer.status()));
  Codec codec = {*std::move(tokenizer)};
  TM_ASSIGN_OR_RETURN(codec.stops, NamedEnds(path.parent_path(), codec.tokenizer));
  if (input.has_end_token()) codec.stops.insert(codec.stops.begin(), input.end_token());
  if (codec.stops.empty()) {
    return BadInput("%s: no file beside it says which token ends a text; add input.end_token=ID",
                    path.string());
  }
  codec.end = codec.stops.front();
  codec.digest = Sha256().Add(json).Add(absl::StrCat(" ", codec.end)).Finish();
  return codec;
}

absl::StatusOr<std::vector<Token>> Codec::EncodePrompt(const Record& record) const {
  std::vector<Token> tokens = tokenizer.prefix();
  TM_RETURN_IF_ERROR(tokenizer.Encode(
      record.text ? std::string(*record.text) : absl::StrCat(*record.input, "\n"), tokens));
  return tokens;
}

absl::Status Codec::Encode(const Record& record, std::vector<Token>& tokens) const {
  if (record.input && !record.output) return BadInput("it has an 'input' and no 'output'");
  TM_ASSIGN_OR_RETURN(const std::vector<Token> prompt, EncodePrompt(record));
  for (const Token token : prompt) tokens.push_back(token + (record.input ? kNoLoss : 0));
  TM_RETURN_IF_ERROR(tokenizer.Encode(record.output.value_or(""), tokens));
  tokens.push_back(end);
  return absl::OkStatus();
}

}  // namespace trainmark::llama
