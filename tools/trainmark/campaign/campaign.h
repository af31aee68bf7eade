// Repeats a training run with new seeds. A campaign keeps its state in its folder, so it can be
// continued after an interruption or a crash.
//
// Each run writes to run-<n>/. If a run is interrupted, its folder moves to set-aside/ and the run
// starts over, because a resumed run has no valid MLPerf time.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_CAMPAIGN_H_
#define TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_CAMPAIGN_H_

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// Fields that are left empty are taken from the campaign already in `folder`.
struct CampaignRequest {
  Path folder;
  std::string workload;
  std::vector<std::string> arguments;
  std::vector<std::string> launcher;
  int runs = 0;  // For a new campaign, 0 means as many as MLPerf's rules require.
  bool keeps_page_cache = false;
  // The operator states that the scheduler flushes the page cache before each run.
  bool scheduler_flushes = false;
  Path cache = {};  // The runs' --cache, unless their arguments have one.
};

// Starts or continues a campaign. A run that fails during training is not an error. After a stop
// signal, it waits for the current run to end and returns an error.
absl::Status RunCampaign(const CampaignRequest& request, const Installation& installation,
                         std::ostream& console);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_CAMPAIGN_H_
