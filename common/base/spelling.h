// Spelling suggestions for error messages about an unknown flag, key or command.

#ifndef TRAINMARK_COMMON_BASE_SPELLING_H_
#define TRAINMARK_COMMON_BASE_SPELLING_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace trainmark {

// Returns the choice with the smallest edit distance from `word`, or nullopt if no choice is close
// enough for `word` to be a typo of it.
std::optional<std::string> NearestWord(std::string_view word, std::span<const std::string> choices);

// Returns the advice that ends an error about an unknown word: "did you mean 'x'?" if a choice is
// close, and otherwise "choose from a, b, c".
std::string Suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_SPELLING_H_
