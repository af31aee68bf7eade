// Checks a workload's command line against the table of commands and flags.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_COMMAND_LINE_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_COMMAND_LINE_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/train/commands/table.h"
#include "common/train/definition.h"
#include "common/train/run/request.h"

namespace trainmark {

struct CommandLine {
  CommandSpec command;
  Arguments arguments;
};

// `words` are the arguments after the program's name, in any order. Relative paths are resolved
// against the working directory. A flag that the command would ignore is an error, except --cache,
// which wrapper scripts give to every command.
absl::StatusOr<CommandLine> ParseCommandLine(const WorkloadDefinition& workload,
                                             std::span<const std::string> words);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_COMMAND_LINE_H_
