// Repeats a training run with new seeds, in a folder from which it can go on after any ending.
//
// A run takes place in run-<n>/. If it does not come to an end of its own, that folder moves to
// set-aside/ and the run is made again: MLPerf has no time for one that was resumed.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_H_
#define TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_H_

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "tools/trainmark/installation.h"

namespace trainmark::cli {

// What is left empty is taken from the campaign that the folder holds.
struct CampaignRequest {
  Path folder;
  std::string workload;
  std::vector<std::string> arguments;
  std::vector<std::string> launcher;
  int runs = 0;  // For a new campaign, 0 is as many as the rules ask for.
  bool keeps_cache = false;
  bool scheduler_flushes =
      false;  // The operator states that the page cache is flushed before each run.
};

// A run that fails is no error. A stop signal is, once the run has ended.
absl::Status RunCampaign(const CampaignRequest& request, const Installation& installation,
                         std::ostream& console);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CAMPAIGN_H_
