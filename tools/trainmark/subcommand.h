// The interface between main.cc and the subcommands of `trainmark`. Each subcommand's package
// returns a Subcommand from its command.h, and main.cc parses the flags and calls `run`.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBCOMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBCOMMAND_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// The exit code of a subcommand that ran to its end. Bad input and interruptions are returned as
// error statuses instead, and have exit codes of their own.
enum class Exit { kSuccess = 0, kFailure = 1, kInconclusive = 3 };

inline Exit SuccessIf(bool success) { return success ? Exit::kSuccess : Exit::kFailure; }

struct Subcommand {
  std::string_view name;
  std::string_view help;
  std::span<const Flag> flags;
  absl::StatusOr<Exit> (*run)(const Installation&, const Flags&);
  // The positional arguments as the usage shows them, one word each, such as "A B". If the last
  // has "...", it may be repeated, and if it is in brackets, it may be left out.
  std::string_view operands = {};
  std::string_view hint = {};     // Appended to the error about an unknown flag.
  std::string_view example = {};  // The words after the command's name, for its --help.
};

inline constexpr std::string_view kWorkloadHint = "; a workload's flags and keys go after --";

// Every subcommand accepts this flag, so that a wrapper script can always give it.
inline constexpr Flag kCacheFlag = {"cache", "DIR",
                                    "prepared data (default: in the user's cache folder)"};
inline constexpr Flag kJsonFlag = {"json", "", "print one JSON object"};

// Makes a path from the command line absolute and normal, with no trailing slash, so that
// filename() is the name of the file or folder.
inline Path NormalizedPath(std::string_view text) {
  const Path path = ParsePath(text).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBCOMMAND_H_
