// Parses a command line against a table of flags, with CLI11.

#ifndef TRAINMARK_COMMON_BASE_FLAGS_H_
#define TRAINMARK_COMMON_BASE_FLAGS_H_

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace trainmark {

struct Flag {
  std::string_view name;
  // The placeholder for the value in help text, such as "DIR", or the allowed values, as in
  // "cpu|cuda". Empty for a flag that takes no value.
  std::string_view takes = {};
  std::string_view help = {};
};

// A parsed command line. A flag is written --name, --name=value or --name value. If a flag is
// repeated, its last value wins. The arguments after "--" are kept, to be passed to another
// program.
//
//   constexpr Flag kFlags[] = {{"runs", "N", "how many"}, {"json", "", "print JSON"}};
//   TM_ASSIGN_OR_RETURN(const Flags flags, Flags::Parse(kFlags, words));
//   TM_ASSIGN_OR_RETURN(const int runs, flags.Count("runs", 5));
class Flags {
 public:
  // Positional arguments are bad input unless `takes_operands` is true. `hint` is appended to the
  // error about an unknown flag if no flag in `known` has a similar spelling.
  static absl::StatusOr<Flags> Parse(std::span<const Flag> known,
                                     std::span<const std::string> words,
                                     bool takes_operands = false, std::string_view hint = "");

  bool Has(std::string_view name) const { return values_.contains(name); }
  std::string Text(std::string_view name, std::string_view otherwise = "") const;
  // Returns the value converted by ParsePath, or an empty path if the flag is absent.
  Path PathOf(std::string_view name) const;
  // Returns the value as a positive integer, or `otherwise` if the flag is absent.
  absl::StatusOr<int> Count(std::string_view name, int otherwise) const;
  // Reads a percentage as a fraction: "2.5" and "2.5%" both give 0.025.
  absl::StatusOr<std::optional<double>> PercentAsFraction(std::string_view name) const;
  // Splits the value at whitespace outside quotes, as a shell would, but expands nothing.
  absl::StatusOr<std::vector<std::string>> Words(std::string_view name) const;

  // The flags that were given, by name.
  const std::map<std::string, std::string, std::less<>>& values() const { return values_; }
  // The positional arguments, in order.
  const std::vector<std::string>& operands() const { return operands_; }
  // The arguments after "--".
  const std::vector<std::string>& passthrough_args() const { return passthrough_args_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> passthrough_args_;
};

// Returns one line of help for each flag.
std::string DescribeFlags(std::span<const Flag> flags);

// Makes a path from the command line absolute, and expands a leading "~/", which shells leave
// unexpanded in --data=~/images.
Path ParsePath(std::string_view text);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_BASE_FLAGS_H_
