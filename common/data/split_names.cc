#include "common/data/split_names.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace trainmark {
namespace {

constexpr std::pair<std::string_view, SplitName> kSplitWords[] = {
    {"train", SplitName::kTrain},
    {"training", SplitName::kTrain},
    {"val", SplitName::kVal},
    {"valid", SplitName::kValid},
    {"validation", SplitName::kValidation},
    {"test", SplitName::kTest},
    {"testing", SplitName::kTest},
    {"eval", SplitName::kEval}};

}  // namespace

std::optional<SplitName> SplitNamedIn(std::string_view name) {
  // The last such word counts, as in "train_signs_val.json".
  std::optional<SplitName> found;
  std::string words(name);
  std::ranges::replace_if(words, [](char letter) { return !absl::ascii_isalpha(letter); }, ' ');
  for (const std::string_view word : absl::StrSplit(words, ' ')) {
    if (const std::optional<SplitName> split = SplitNamed(word)) found = split;
  }
  return found;
}

std::optional<SplitName> SplitNamed(std::string_view name) {
  const size_t letters = name.find_last_not_of("0123456789") + 1;
  if (name.size() - letters == 4) name = name.substr(0, letters);
  for (const auto& [word, split] : kSplitWords) {
    if (absl::EqualsIgnoreCase(name, word)) return split;
  }
  return std::nullopt;
}

}  // namespace trainmark
