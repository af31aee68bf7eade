// Parses the .idx file of Megatron's token format. It says where each document lies in the .bin
// file beside it, which holds bare tokens. docs/formats.md has the layout.

#ifndef TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_INDEX_H_
#define TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_INDEX_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace trainmark::llama {

// A view of an index, which is not copied. As in Megatron's GPT data set, each of the file's
// sequences counts as a document.
class TokenIndex {
 public:
  // Checks every entry against the others, and against the size of the .bin file. `contents` must
  // outlive the index.
  static absl::StatusOr<TokenIndex> Parse(std::string_view contents, int64_t bin_bytes);

  int64_t documents() const { return documents_; }
  int64_t tokens() const { return tokens_; }
  int token_bytes() const { return token_bytes_; }

  // Returns the number of tokens before `document`, which may be documents().
  int64_t StartOf(int64_t document) const;

  // Reads consecutive tokens from the contents of the .bin file, starting with token `first`.
  void Read(std::string_view bin, int64_t first, std::span<int64_t> tokens) const {
    decode_(bin.data() + first * token_bytes_, tokens);
  }

 private:
  absl::Status SetType(int code);

  int64_t documents_ = 0;
  int64_t tokens_ = 0;
  int token_bytes_ = 0;
  void (*decode_)(const char* bytes, std::span<int64_t> tokens) = nullptr;
  const char* offsets_ = nullptr;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_DATA_TOKEN_INDEX_H_
