#ifndef TRAINMARK_TOOLS_TRAINMARK_FLAGS_H_
#define TRAINMARK_TOOLS_TRAINMARK_FLAGS_H_

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/flag.h"

namespace trainmark::cli {

// The flags of one command: --name=value or --name value, and after "--" words for another program.
// One that takes "a|b" has those choices.
class Flags {
 public:
  // `hint` is as for TakeFlag.
  static absl::StatusOr<Flags> Parse(std::span<const Flag> known,
                                     std::span<const std::string> words,
                                     bool takes_operands = false, std::string_view hint = "");

  bool Has(const std::string& name) const { return values_.contains(name); }
  std::string Text(const std::string& name, std::string_view otherwise = "") const;
  // A whole number above zero.
  absl::StatusOr<int> Count(const std::string& name, int otherwise) const;
  // A percentage, as a share of 1.
  absl::StatusOr<std::optional<double>> Share(const std::string& name) const;
  // Divided at spaces, but not at those between quotes. Nothing is expanded.
  absl::StatusOr<std::vector<std::string>> Words(const std::string& name) const;

  const std::vector<std::string>& operands() const { return operands_; }
  const std::vector<std::string>& passed_on() const { return passed_on_; }

 private:
  std::map<std::string, std::string> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> passed_on_;
};

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_FLAGS_H_
