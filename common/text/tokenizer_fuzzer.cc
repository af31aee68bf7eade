// The input is a tokenizer.json, a zero byte, and a text.

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "common/testing/fuzzing.h"
#include "common/text/tokenizer.h"

namespace trainmark {

void Fuzz(std::string_view input) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(input, absl::MaxSplits('\0', 1));
  const auto tokenizer = Tokenizer::Parse(parts.first);
  if (!Accepted(tokenizer.status())) return;
  std::vector<Token> tokens;
  if (!Accepted(tokenizer->Encode(parts.second, tokens))) return;
  ABSL_CHECK_LE(tokens.size(), parts.second.size());
  tokenizer->Decode(tokens);
}

}  // namespace trainmark
