// `trainmark report`, which writes a page about a run or a campaign.

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand ReportCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_COMMAND_H_
