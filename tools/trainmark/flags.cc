#include "tools/trainmark/flags.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::cli {

absl::StatusOr<Flags> Flags::Parse(std::span<const Flag> known, std::span<const std::string> words,
                                   bool takes_operands, std::string_view hint) {
  Flags flags;
  while (!words.empty() && words.front() != "--") {
    if (takes_operands && !words.front().empty() && !words.front().starts_with('-')) {
      flags.operands_.push_back(words.front());
      words = words.subspan(1);
      continue;
    }
    TM_ASSIGN_OR_RETURN(const GivenFlag given, TakeFlag(known, words, hint));
    const std::vector<std::string> choices = absl::StrSplit(given.flag.takes, '|');
    if (choices.size() > 1 && std::ranges::count(choices, given.value) == 0) {
      return BadInput("--%s=%s: %s", given.flag.name, given.value, Suggest(given.value, choices));
    }
    flags.values_[std::string(given.flag.name)] = given.value;
  }
  if (!words.empty()) flags.passed_on_.assign(words.begin() + 1, words.end());
  return flags;
}

std::string Flags::Text(const std::string& name, std::string_view otherwise) const {
  return Has(name) ? values_.at(name) : std::string(otherwise);
}

absl::StatusOr<int> Flags::Count(const std::string& name, int otherwise) const {
  if (!Has(name)) return otherwise;
  if (int count = 0; absl::SimpleAtoi(Text(name), &count) && count > 0) return count;
  return BadInput("--%s=%s: expected a whole number above 0", name, Text(name));
}

absl::StatusOr<std::optional<double>> Flags::Share(const std::string& name) const {
  if (!Has(name)) return std::nullopt;
  double percent = 0;
  if (absl::SimpleAtod(absl::StripSuffix(Text(name), "%"), &percent) && percent >= 0)
    return percent / 100;
  return BadInput("--%s=%s: expected a percentage, such as 2.5", name, Text(name));
}

absl::StatusOr<std::vector<std::string>> Flags::Words(const std::string& name) const {
  std::vector<std::string> words;
  bool within_word = false;
  char quote = 0;
  for (const char letter : Text(name)) {
    if (quote == 0 && absl::ascii_isspace(letter)) {
      within_word = false;
      continue;
    }
    if (!std::exchange(within_word, true)) words.emplace_back();
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote ^= letter;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) return BadInput("--%s=%s: a quote is not closed", name, Text(name));
  return words;
}

}  // namespace trainmark::cli
