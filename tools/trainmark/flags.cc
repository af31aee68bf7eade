#include "tools/trainmark/flags.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/spelling.h"
#include "common/base/status.h"

namespace trainmark::cli {

absl::StatusOr<Flags> Flags::Parse(std::span<const Flag> known, std::span<const std::string> words,
                                   bool takes_operands) {
  std::vector<std::string> spellings;
  for (const Flag& flag : known) spellings.push_back(absl::StrCat("--", flag.name));
  Flags flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      flags.passed_on_.assign(word + 1, words.end());
      break;
    }
    if (takes_operands && !word->empty() && !word->starts_with('-')) {
      flags.operands_.push_back(*word);
      continue;
    }
    const size_t equals = word->find('=');
    const std::string typed = word->substr(0, equals);
    const auto spelling = std::ranges::find(spellings, typed);
    if (spelling == spellings.end()) {
      return BadInput("unknown flag '%s'; %s", typed, Suggest(typed, spellings));
    }
    const Flag& flag = known[spelling - spellings.begin()];
    std::string& value = flags.values_[std::string(flag.name)];
    if (equals != std::string::npos) {
      if (flag.takes.empty()) return BadInput("%s takes no value", typed);
      value = word->substr(equals + 1);
    } else if (!flag.takes.empty() && word + 1 != words.end() && !word[1].starts_with("--")) {
      value = *++word;
    }
    if (value.empty() && !flag.takes.empty()) {
      return BadInput("%s needs a value: %s=%s", typed, typed, flag.takes);
    }
    const std::vector<std::string> choices = absl::StrSplit(flag.takes, '|');
    if (choices.size() > 1 && std::ranges::count(choices, value) == 0) {
      return BadInput("%s=%s: %s", typed, value, Suggest(value, choices));
    }
  }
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

std::string Describe(std::span<const Flag> flags) {
  std::string text;
  for (const Flag& flag : flags) {
    const std::string form = absl::StrCat(flag.name, flag.takes.empty() ? "" : "=", flag.takes);
    absl::StrAppendFormat(&text, "  --%-21s %s\n", form, flag.help);
  }
  return text;
}

}  // namespace trainmark::cli
