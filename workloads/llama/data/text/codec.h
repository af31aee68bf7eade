// A model's tokenizer together with the tokens that end a text, as a Hugging Face folder gives
// them.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CODEC_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CODEC_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/text/tokenizer.h"
#include "workloads/llama/config.pb.h"
#include "workloads/llama/data/text/record.h"

namespace trainmark::llama {

// Returns the file that input.tokenizer means, which may name that file or its folder.
Path TokenizerPath(const InputConfig& input);

// The folder in which a run keeps its copy of TokenizerFiles.
inline constexpr char kTokenizerFolder[] = "tokenizer";

// Returns by name the contents of tokenizer.json, and of the files beside it that go with it. There
// are none if input.tokenizer is not set.
absl::StatusOr<std::map<std::string, std::string>> TokenizerFiles(const InputConfig& input);

struct Codec {
  // The end of a text (EOS) is input.end_token, else what tokenizer_config.json or config.json
  // beside the tokenizer names, else the token that GPT-2 or Llama 3 uses for it.
  static absl::StatusOr<Codec> Open(const InputConfig& input);

  // Appends the tokens of a record with `text` or `input`. A text ends with EOS. An example is its
  // input and a line feed, all with kNoLoss, and then its output and EOS.
  absl::Status Encode(const Record& record, std::vector<Token>& tokens) const;

  // Returns the tokens that a model is to continue: a `text` without EOS, or an `input` and a line
  // feed.
  absl::StatusOr<std::vector<Token>> EncodePrompt(const Record& record) const;

  Tokenizer tokenizer;
  Token end = 0;
  std::vector<Token> stops = {};  // All tokens at which generation ends.
  std::string digest = {};        // Of everything that Encode depends on.
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TEXT_CODEC_H_
