// `trainmark accept`, which judges whether a machine or cluster is healthy.

#ifndef TRAINMARK_TOOLS_TRAINMARK_ACCEPT_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_ACCEPT_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand AcceptCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_ACCEPT_COMMAND_H_
