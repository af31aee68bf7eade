#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "common/train/commands.h"
#include "common/train/run_folder.h"

namespace trainmark {

// It has no model, so it needs neither a device nor a Job.
absl::StatusOr<ExitCode> ResultsCommand(const Request& request, Journal& journal) {
  const WorkloadDefinition& workload = request.definition;
  const Arguments& arguments = request.arguments;
  if (!workload.score_results) return BadInput("%s has no result files to score", workload.name);
  const int64_t start_ms = NowMilliseconds();
  TM_ASSIGN_OR_RETURN(const ScoredResults scored,
                      workload.score_results(arguments.results, arguments.annotations, journal));
  const double seconds = (NowMilliseconds() - start_ms) / 1000.0;
  for (const std::string& name : workload.metrics) {
    if (!scored.metrics.contains(name)) continue;
    const double value = scored.metrics.at(name);
    journal.Say(absl::StrFormat("%-16s%s", name,
                                std::isnan(value) ? "no data" : absl::StrFormat("%.4f", value)));
  }
  TM_ASSIGN_OR_RETURN(const RunFolder folder,
                      RunFolder::Claim(arguments.out, workload.name + "-results", false));
  const Json summary = {{"format_version", kRunFolderFormatVersion},
                        {"workload", workload.name},
                        {"command", arguments.command},
                        {"results", arguments.results.string()},
                        {"annotations", arguments.annotations.string()},
                        {"status", "success"},
                        {"seconds", seconds},
                        {"metrics", ToJson(scored.metrics)},
                        {"eval_samples", scored.samples},
                        {"scored", false},
                        {"unscored_because", {"it is an evaluation, not a training run"}},
                        {"peak_resident_bytes", ProcessResourceUsage().peak_resident_bytes}};
  TM_RETURN_IF_ERROR(WriteFileAtomically(folder.path() / kSummaryFile, ToText(summary, 2) + "\n"));
  journal.Say(absl::StrCat("results are in ", folder.path().string()));
  return ExitCode::kDone;
}

}  // namespace trainmark
