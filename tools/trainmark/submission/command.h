// `trainmark package`, which makes MLPerf's submission tree.

#ifndef TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand PackageCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_SUBMISSION_COMMAND_H_
