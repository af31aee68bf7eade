// `trainmark campaign`, which repeats a run with new seeds.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand CampaignCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_COMMAND_H_
