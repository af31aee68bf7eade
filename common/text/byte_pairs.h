// Byte-pair encoding (BPE): starts with a token for each byte, and merges neighbours by a ranked
// list.

#ifndef TRAINMARK_COMMON_TEXT_BYTE_PAIRS_H_
#define TRAINMARK_COMMON_TEXT_BYTE_PAIRS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace trainmark {

using Token = uint32_t;

struct BytePairs {
  // Appends the tokens of `piece`, which is shorter than 2 GiB. It keeps merging the pair with the
  // lowest rank, leftmost first, in O(n log n) time. A byte that has no token is left out.
  void Encode(std::string_view piece, std::vector<Token>& tokens) const;

  struct Merge {
    uint32_t rank;
    Token result;
  };

  std::array<std::optional<Token>, 256> bytes;
  absl::flat_hash_map<std::pair<Token, Token>, Merge> merges;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TEXT_BYTE_PAIRS_H_
