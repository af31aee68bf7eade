#include "tools/trainmark/campaign/command.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/flags.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "tools/trainmark/campaign/campaign.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/results/command.h"
#include "tools/trainmark/results/series.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

absl::StatusOr<Exit> StartCampaign(const Installation& installation, const Flags& flags) {
  if (!flags.Has("out")) return BadInput("campaign needs --out, its folder");
  CampaignRequest request = {.folder = NormalizedPath(flags.Text("out")),
                             .workload = flags.Text("workload"),
                             .arguments = flags.passthrough_args(),
                             .keeps_page_cache = flags.Has("keep_cache"),
                             .scheduler_flushes = flags.Has("scheduler_flushes")};
  request.cache = flags.PathOf("cache");
  TM_ASSIGN_OR_RETURN(request.launcher, flags.Words("launcher"));
  TM_ASSIGN_OR_RETURN(request.runs, flags.Count("runs", 0));
  TM_RETURN_IF_ERROR(RunCampaign(request, installation, flags.Has("json") ? std::cerr : std::cout));
  TM_ASSIGN_OR_RETURN(const Exit score_exit, PrintScores(installation, request.folder, flags));
  // The user may have asked for fewer runs than a score needs, so it is enough that all succeeded.
  TM_ASSIGN_OR_RETURN(const Series series,
                      FindOneSeries(request.folder, installation.benchmarks(), std::cerr));
  return SuccessIf(score_exit == Exit::kSuccess ||
                   std::ranges::all_of(series.runs, [](const Run& run) {
                     return run.summary.value("status", "") == "success";
                   }));
}

}  // namespace

Subcommand CampaignCommand() {
  static constexpr Flag kFlags[] = {
      {"workload", "NAME|FILE",
       "what to train, or the path of its program; words after -- go to it"},
      {"out", "DIR", "the campaign's folder. One that holds a campaign is continued"},
      {"launcher", "COMMAND", "what starts each run, such as 'srun --nodes=2 --ntasks-per-node=8'"},
      {"runs", "N", "default: as many as MLPerf asks for"},
      {"keep_cache", "", "do not try to drop the page cache before each run"},
      {"scheduler_flushes", "",
       "state that the scheduler flushes every host's page cache before each run"},
      kCacheFlag,
      kJsonFlag};
  return {.name = "campaign",
          .help = "check a configuration, and run it with new seeds",
          .flags = kFlags,
          .run = StartCampaign,
          .hint = kWorkloadHint,
          .example = "--workload=resnet --out=runs/five --keep_cache -- --preset=tiny"};
}

}  // namespace trainmark::cli
