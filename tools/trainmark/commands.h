#ifndef TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_
#define TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/trainmark/flags.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

struct Subcommand {
  std::string_view name;
  std::string_view help;
  std::span<const Flag> flags;
  // Returns whether all is well.
  absl::StatusOr<bool> (*run)(const Installation&, const Flags&);
  // A word for each that it needs. One that ends in "..." may come several times.
  std::string_view operands = {};
};

Subcommand DoctorCommand();
Subcommand CheckCommand();
Subcommand CampaignCommand();
Subcommand ScoreCommand();
Subcommand PackageCommand();
Subcommand ReportCommand();
Subcommand CompareCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_
