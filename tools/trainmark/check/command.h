// `trainmark check`, which tests the GPU code on this machine.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CHECK_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_CHECK_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand CheckCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CHECK_COMMAND_H_
