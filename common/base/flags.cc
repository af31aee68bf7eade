#include "common/base/flags.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

absl::Status UnknownFlag(std::string_view word, std::span<const Flag> known,
                         std::string_view hint) {
  const std::string_view typed = word.substr(0, word.find('='));
  std::vector<std::string> spellings;
  for (const Flag& flag : known) spellings.push_back(absl::StrCat("--", flag.name));
  return BadInput("unknown flag '%s'; %s%s", typed, Suggest(typed, spellings),
                  NearestWord(typed, spellings) ? "" : hint);
}

absl::Status CheckValue(const Flag& flag, const std::string& value) {
  if (flag.takes.empty())
    return value == "true" ? absl::OkStatus() : BadInput("--%s takes no value", flag.name);
  if (value.empty())
    return BadInput("--%s needs a value: --%s=%s", flag.name, flag.name, flag.takes);
  const std::vector<std::string> choices = absl::StrSplit(flag.takes, '|');
  const bool has_choices = choices.size() > 1 && absl::ascii_islower(flag.takes[0]);
  if (!has_choices || std::ranges::count(choices, value) > 0) return absl::OkStatus();
  return BadInput("--%s=%s: %s", flag.name, value, Suggest(value, choices));
}

}  // namespace

absl::StatusOr<Flags> Flags::Parse(std::span<const Flag> known, std::span<const std::string> words,
                                   bool takes_operands, std::string_view hint) {
  const auto dashes = std::ranges::find(words, "--");
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  std::vector<const CLI::Option*> options;
  for (const Flag& flag : known) {
    const std::string name = absl::StrCat("--", flag.name);
    // An unset shell variable leaves "--name=", and CLI11 would take the next argument as its
    // value.
    if (std::count(words.begin(), dashes, name + "=") > 0) return CheckValue(flag, "");
    CLI::Option* option =
        flag.takes.empty() ? parser.add_flag(name) : parser.add_option(name)->expected(0, 1);
    options.push_back(option->take_all());
  }
  parser.parse(std::vector(std::reverse_iterator(dashes), words.rend()));

  Flags flags;
  if (dashes != words.end()) flags.passthrough_args_.assign(dashes + 1, words.end());
  flags.operands_ = parser.remaining();
  for (const std::string& word : flags.operands_) {
    if (!takes_operands || word.empty() || word.starts_with('-'))
      return UnknownFlag(word, known, hint);
  }
  for (size_t i = 0; i < known.size(); ++i) {
    for (const std::string& value : options[i]->results()) {
      TM_RETURN_IF_ERROR(CheckValue(known[i], value));
      flags.values_[std::string(known[i].name)] = value;
    }
  }
  return flags;
}

Path Flags::PathOf(std::string_view name) const {
  return Has(name) ? ParsePath(Text(name)) : Path();
}

std::string Flags::Text(std::string_view name, std::string_view otherwise) const {
  return Has(name) ? values_.find(name)->second : std::string(otherwise);
}

absl::StatusOr<int> Flags::Count(std::string_view name, int otherwise) const {
  if (!Has(name)) return otherwise;
  if (int count = 0; absl::SimpleAtoi(Text(name), &count) && count > 0) return count;
  return BadInput("--%s=%s: expected a whole number above 0", name, Text(name));
}

absl::StatusOr<std::optional<double>> Flags::PercentAsFraction(std::string_view name) const {
  if (!Has(name)) return std::nullopt;
  double percent = 0;
  if (absl::SimpleAtod(absl::StripSuffix(Text(name), "%"), &percent) && percent >= 0)
    return percent / 100;
  return BadInput("--%s=%s: expected a percentage, such as 2.5", name, Text(name));
}

absl::StatusOr<std::vector<std::string>> Flags::Words(std::string_view name) const {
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

std::string DescribeFlags(std::span<const Flag> flags) {
  std::string text;
  for (const Flag& flag : flags) {
    const std::string form = absl::StrCat(flag.name, flag.takes.empty() ? "" : "=", flag.takes);
    absl::StrAppendFormat(&text, "  --%-21s %s\n", form, flag.help);
  }
  return text;
}

Path ParsePath(std::string_view text) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && text.starts_with("~/")) return Path(home) / text.substr(2);
  return std::filesystem::absolute(text);
}

}  // namespace trainmark
