#ifndef TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_
#define TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/trainmark/flags.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// Bad input and interruptions are errors, with codes of their own.
enum class Exit { kWell = 0, kNotWell = 1, kUndecided = 3 };

inline Exit WellIf(bool well) { return well ? Exit::kWell : Exit::kNotWell; }

struct Subcommand {
  std::string_view name;
  std::string_view help;
  std::span<const Flag> flags;
  absl::StatusOr<Exit> (*run)(const Installation&, const Flags&);
  // A word for each that it needs. One that ends in "..." may come several times.
  std::string_view operands = {};
  std::string_view hint = {};  // Ends the message about an unknown flag.
};

inline constexpr std::string_view kWorkloadHint = "; a workload's flags and keys go after --";

Subcommand DoctorCommand();
Subcommand CheckCommand();
Subcommand AcceptCommand();
Subcommand CampaignCommand();
Subcommand ScoreCommand();
Subcommand PackageCommand();
Subcommand ReportCommand();
Subcommand CompareCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_COMMANDS_H_
