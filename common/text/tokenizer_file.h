// Reads the tokenizer.json of a byte-level BPE tokenizer, such as those of GPT-2, Llama 3 and
// SmolLM2.

#ifndef TRAINMARK_COMMON_TEXT_TOKENIZER_FILE_H_
#define TRAINMARK_COMMON_TEXT_TOKENIZER_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/text/byte_pairs.h"
#include "common/text/pattern.h"

namespace trainmark {

struct TokenizerFile {
  // A token that is cut out of the text wherever its spelling occurs.
  struct AddedToken {
    std::string text;
    Token token;
    bool is_normalized;  // Such tokens are looked for only between the others.
  };

  std::vector<AddedToken> added_tokens;
  std::vector<Pattern> splits;                         // Each splits the pieces of the one before.
  absl::flat_hash_map<std::string, Token> vocabulary;  // By the bytes that a token stands for.
  BytePairs byte_pairs;
  bool ignores_merges = false;  // Whether a piece that is in the vocabulary is final.
  std::vector<Token>
      prefix;  // What the post-processor puts before a text. What it puts after is not read.
};

inline constexpr size_t kMaxAddedTokenBytes = 128;

// Any other kind of tokenizer, and any option that would change the tokens and is not implemented,
// is bad input that names it.
absl::StatusOr<TokenizerFile> ParseTokenizerFile(std::string_view json);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TEXT_TOKENIZER_FILE_H_
