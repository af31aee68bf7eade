// One flag of a command line: --name, --name=value or --name value.

#ifndef TRAINMARK_COMMON_BASE_FLAG_H_
#define TRAINMARK_COMMON_BASE_FLAG_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace trainmark {

struct Flag {
  std::string_view name;
  std::string_view takes;  // What its value stands for. Empty for a flag that takes none.
  std::string_view help;
};

struct GivenFlag {
  Flag flag;
  std::string_view value;
};

// Takes a flag and its value from the front of `words`. `hint` ends the message about a flag that
// is like none of those `known`.
absl::StatusOr<GivenFlag> TakeFlag(std::span<const Flag> known, std::span<const std::string>& words,
                                   std::string_view hint = "");

// A line for each.
std::string DescribeFlags(std::span<const Flag> flags);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FLAG_H_
