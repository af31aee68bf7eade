// Converts between text and tokens, with the same ids as Hugging Face's tokenizers library.
//
//   TM_ASSIGN_OR_RETURN(const Tokenizer tokenizer, Tokenizer::Parse(contents_of_tokenizer_json));
//   std::vector<Token> tokens = tokenizer.prefix();
//   TM_RETURN_IF_ERROR(tokenizer.Encode("Hello world", tokens));

#ifndef TRAINMARK_COMMON_TEXT_TOKENIZER_H_
#define TRAINMARK_COMMON_TEXT_TOKENIZER_H_

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/text/byte_pairs.h"
#include "common/text/tokenizer_file.h"

namespace trainmark {

// A byte-level BPE tokenizer. Any thread may use it.
class Tokenizer {
 public:
  // See ParseTokenizerFile.
  static absl::StatusOr<Tokenizer> Parse(std::string_view json);

  // Appends the tokens of `text`, without prefix(). The spelling of an added token, such as
  // "<|endoftext|>", becomes that token. Text that is not UTF-8 is bad input.
  absl::Status Encode(std::string_view text, std::vector<Token>& tokens) const;

  // Returns the bytes that the tokens stand for, which may end within a character. An unknown token
  // stands for none.
  std::string Decode(std::span<const Token> tokens) const;

  // Returns the added token or the entry of the vocabulary that is exactly `text`.
  std::optional<Token> Find(std::string_view text) const;

  // The tokens that start every text, such as Llama 3's BOS.
  const std::vector<Token>& prefix() const { return file_.prefix; }

  int64_t size() const { return size_; }  // One more than the largest token.

 private:
  // Added tokens that are looked for together. Of those that start at one place, the longest wins.
  struct Literals {
    // Returns the longest that starts `text`, or null.
    const std::pair<const std::string, Token>* MatchAt(std::string_view text) const;

    absl::flat_hash_map<std::string, Token> tokens;
    std::array<std::bitset<kMaxAddedTokenBytes + 1>, 256> lengths;  // By first byte.
  };

  explicit Tokenizer(TokenizerFile file);

  // Each applies the stages from `stage` on.
  absl::Status CutLiterals(size_t stage, std::string_view text, std::vector<Token>& tokens) const;
  absl::Status SplitAndMerge(size_t stage, std::string_view text, std::vector<Token>& tokens) const;

  TokenizerFile file_;
  std::vector<Literals> literals_ = std::vector<Literals>(2);  // The normalized ones come second.
  absl::flat_hash_map<Token, std::string> bytes_of_;
  int64_t size_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TEXT_TOKENIZER_H_
