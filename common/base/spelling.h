#ifndef TRAINMARK_COMMON_BASE_SPELLING_H_
#define TRAINMARK_COMMON_BASE_SPELLING_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace trainmark {

// The choice that is a slip of the hand away from `word`, if there is one.
std::optional<std::string> NearestWord(std::string_view word, std::span<const std::string> choices);

// The advice that ends a message about an unknown word: "did you mean 'x'?", or else "choose from
// a, b, c".
std::string Suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SPELLING_H_
