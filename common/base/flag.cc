#include "common/base/flag.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/spelling.h"
#include "common/base/status.h"

namespace trainmark {

absl::StatusOr<GivenFlag> TakeFlag(std::span<const Flag> known, std::span<const std::string>& words,
                                   std::string_view hint) {
  const std::string_view word = words.front();
  words = words.subspan(1);
  const size_t equals = word.find('=');
  const std::string_view typed = word.substr(0, equals);
  std::vector<std::string> spellings;
  for (const Flag& flag : known) spellings.push_back(absl::StrCat("--", flag.name));
  const auto spelling = std::ranges::find(spellings, typed);
  if (spelling == spellings.end()) {
    return BadInput("unknown flag '%s'; %s%s", typed, Suggest(typed, spellings),
                    NearestWord(typed, spellings) ? "" : hint);
  }
  const Flag& flag = known[spelling - spellings.begin()];
  std::string_view value;
  if (equals != std::string_view::npos) {
    if (flag.takes.empty()) return BadInput("%s takes no value", typed);
    value = word.substr(equals + 1);
  } else if (!flag.takes.empty() && !words.empty() && !words.front().starts_with("--")) {
    value = words.front();
    words = words.subspan(1);
  }
  if (value.empty() && !flag.takes.empty()) {
    return BadInput("%s needs a value: %s=%s", typed, typed, flag.takes);
  }
  return GivenFlag{flag, value};
}

std::string DescribeFlags(std::span<const Flag> flags) {
  std::string text;
  for (const Flag& flag : flags) {
    const std::string form = absl::StrCat(flag.name, flag.takes.empty() ? "" : "=", flag.takes);
    absl::StrAppendFormat(&text, "  --%-21s %s\n", form, flag.help);
  }
  return text;
}

}  // namespace trainmark
