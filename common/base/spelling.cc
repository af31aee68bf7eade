#include "common/base/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace trainmark {
namespace {

// Levenshtein's distance, ignoring case.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(to[i - 1]);
      diagonal = std::exchange(row[i], std::min({diagonal + differs, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> NearestWord(std::string_view word,
                                       std::span<const std::string> choices) {
  const auto distance = [&](std::string_view choice) { return EditDistance(word, choice); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  const size_t max_distance = std::min<size_t>((word.size() + 1) / 3, 3);
  if (nearest == choices.end() || distance(*nearest) > max_distance) return std::nullopt;
  return *nearest;
}

std::string Suggest(std::string_view word, std::span<const std::string> choices) {
  if (const std::optional<std::string> nearest = NearestWord(word, choices)) {
    return absl::StrCat("did you mean '", *nearest, "'?");
  }
  return absl::StrCat("choose from ", absl::StrJoin(choices, ", "));
}

}  // namespace trainmark
