// The text that a workload's program prints for --help and --version.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_HELP_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_HELP_H_

#include <optional>
#include <span>
#include <string>

#include "common/train/definition.h"

namespace trainmark {

// Returns the text to print if `words` have --version, --help, -h or the command `help`, whatever
// else they hold. If they name a command, the help is that command's. Otherwise it is the overview,
// which begins by correcting a mistyped command.
std::optional<std::string> HelpFor(const WorkloadDefinition& workload,
                                   std::span<const std::string> words);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_HELP_H_
