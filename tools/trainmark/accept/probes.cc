#include "tools/trainmark/accept/probes.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/machine.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/formats/json_parser.h"
#include "common/formats/workload_description.h"

namespace trainmark::cli::accept {
namespace {

// No time limit is needed, because the workload's own watchdog ends a hang.
constexpr std::chrono::hours kNoLimit(24 * 365);

// Returns the overrides that fix the set of fast paths to the baseline's. Otherwise a bad GPU could
// change the set, and the trial could not be compared with the baseline.
std::vector<std::string> FastPathOverrides(const Trial& good) {
  std::set<std::string> cards;
  for (const RankRecord& rank : good.ranks) cards.insert(rank.device_name);
  const auto paths = good.work.value("fast_paths", std::vector<std::string>());
  return {"fast_paths.qualified_on=" + absl::StrJoin(cards, ", "),
          "fast_paths.qualified=" + absl::StrJoin(paths, ",")};
}

absl::StatusOr<ProcessResult> RunProbe(const ProbeOptions& probes,
                                       const WorkloadProgram& workload) {
  Command command = {
      {workload.program, "probe", "--seed=1", probes.on_gpus ? "--device=cuda" : "--device=cpu"}};
  command.forward_stop_signals = true;
  if (probes.nproc) command.words.push_back(absl::StrCat("--nproc=", *probes.nproc));
  if (const AcceptanceLoad& load = workload.description.acceptance;
      probes.on_gpus && !load.preset.empty()) {
    command = command.With({"--preset=" + load.preset,
                            absl::StrCat("probe.samples_per_rank=", load.samples_per_rank)});
  }
  const auto good = std::ranges::find(probes.baseline, workload.description.name, &Trial::workload);
  if (good != probes.baseline.end()) command = command.With(FastPathOverrides(*good));
  absl::StatusOr<ProcessResult> ending = RunProcess(command.With(probes.arguments), kNoLimit);
  if (CaughtStopSignal() != 0) return absl::CancelledError("interrupted; there is no verdict");
  return ending;
}

// Describes a failure that the workload did not report. Rank 0 reports every failure but its own
// death, so it is blamed if the ranks had met or if it was the only rank.
Json SilentFailure(const ProbeOptions& probes, const ProcessResult& ending, bool met) {
  const Json first = {{"rank", 0}, {"host", HostName()}};
  const bool known = met || probes.nproc.value_or(1) == 1;
  return {{"ranks", known ? Json::array({first}) : Json::array()},
          {"stuck", false},
          {"message", absl::StrCat(ending.failure, "; its last words: ", LastOutputLine(ending))}};
}

Json PrintedFields(const std::string& workload, const ProcessResult& ending) {
  Json trial = {{"workload", workload}};
  // Libraries such as NCCL may print lines of their own.
  for (const std::string_view line : absl::StrSplit(ending.output, '\n')) {
    const Json fields = ParseJson(line).value_or(nullptr);
    if (fields.is_object()) trial.update(fields);
  }
  return trial;
}

absl::StatusOr<Json> TrialOf(const ProbeOptions& probes, const std::string& workload,
                             const ProcessResult& ending) {
  Json trial = PrintedFields(workload, ending);
  if (ending.failure.empty()) {
    if (trial.contains("together")) return trial;
    return BadInput("with the words after --, %s measured nothing", workload);
  }
  const Json failure = trial.value("failure", Json::object());
  const bool blames = !failure.value("ranks", Json::array()).empty();
  if (ending.exit_code == ExitCode::kBadInput && !blames) {
    // Before the rendezvous, a workload prints nothing but its error message.
    const std::string_view said =
        absl::StripPrefix(absl::StripAsciiWhitespace(ending.errors), "error: ");
    return BadInput("%s: %s", workload, failure.value("message", std::string(said)));
  }
  if (failure.empty() || (!blames && probes.nproc == 1)) {
    trial["failure"] = SilentFailure(probes, ending, trial.contains("environment"));
  }
  return trial;
}

}  // namespace

absl::StatusOr<Measurements> Measure(const ProbeOptions& probes, const Path& folder) {
  Json json = {{"format_version", kFormatVersion}, {"trials", Json::array()}};
  const Path file = folder / kMeasurementsFile;
  for (const WorkloadProgram& program : probes.workloads) {
    const std::string& workload = program.description.name;
    std::cerr << "measuring " << workload << " on " << (probes.on_gpus ? "GPUs" : "CPUs") << "\n";
    TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProbe(probes, program));
    const absl::StatusOr<Json> trial = TrialOf(probes, workload, ending);
    if (!trial.ok() && Exists(file)) {
      std::cerr << "to judge the workloads before it: --measurements=" << file.string() << "\n";
    }
    TM_RETURN_IF_ERROR(trial.status());
    json["trials"].push_back(*trial);
    TM_RETURN_IF_ERROR(WriteMeasurements(file, json));
    TM_RETURN_IF_ERROR(WriteFileAtomically(folder / (workload + ".txt"), ending.errors));
    if (!ending.failure.empty()) break;
  }
  return ParseMeasurements(std::move(json));
}

absl::Status ProbeOnOtherRank(const ProbeOptions& probes) {
  for (const WorkloadProgram& program : probes.workloads) {
    const std::string& workload = program.description.name;
    TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProbe(probes, program));
    std::cerr << ending.errors;
    if (ending.failure.empty()) continue;
    const Json never_met = {{"rank", 0}, {"host", ""}};
    if (PrintedFields(workload, ending)["failure"]["ranks"][0] != never_met) break;
    return absl::UnavailableError("without rank 0 there is no verdict");
  }
  return absl::OkStatus();
}

}  // namespace trainmark::cli::accept
