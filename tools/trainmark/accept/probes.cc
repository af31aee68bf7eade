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

namespace trainmark::cli::accept {
namespace {

// The workload's own watchdog ends it if it is stuck.
constexpr std::chrono::hours kNoLimit(24 * 365);

// What fills a data-centre GPU, and fits one of 40 GB.
struct FullSize {
  std::string_view workload;
  std::string_view preset;
  int samples_per_rank;
};

constexpr FullSize kFullSizes[] = {{"dlrm", "dcnv2_capped", 8192},
                                   {"maskrcnn", "coco", 8},
                                   {"resnet", "imagenet", 256},
                                   {"video", "cdit_b", 16}};

// Or a bad card could change the set, and the baseline would no longer fit.
std::vector<std::string> FastPathsOf(const Trial& good) {
  std::set<std::string> cards;
  for (const RankRecord& rank : good.ranks) cards.insert(rank.device_name);
  const auto paths = good.work.value("fast_paths", std::vector<std::string>());
  return {"fast_paths.qualified_on=" + absl::StrJoin(cards, ", "),
          "fast_paths.qualified=" + absl::StrJoin(paths, ",")};
}

absl::StatusOr<Ending> RunProbe(const Probes& probes, const Installation& installation,
                                const std::string& workload) {
  Command command = {{installation.Workload(workload), "probe", "--seed=1",
                      probes.on_gpus ? "--device=cuda" : "--device=cpu"}};
  command.hears_stop_signals = true;
  if (probes.nproc) command.words.push_back(absl::StrCat("--nproc=", *probes.nproc));
  for (const FullSize& size : kFullSizes) {
    if (!probes.on_gpus || size.workload != workload) continue;
    command = command.With({absl::StrCat("--preset=", size.preset),
                            absl::StrCat("probe.samples_per_rank=", size.samples_per_rank)});
  }
  const auto good = std::ranges::find(probes.baseline, workload, &Trial::workload);
  if (good != probes.baseline.end()) command = command.With(FastPathsOf(*good));
  absl::StatusOr<Ending> ending = RunProcess(command.With(probes.arguments), kNoLimit);
  if (CaughtStopSignal() != 0) return absl::CancelledError("interrupted; there is no verdict");
  return ending;
}

// The first rank leaves no word of a failure only if it is itself the one that was lost.
Json SilentFailure(const Probes& probes, const Ending& ending, bool met) {
  const Json first = {{"rank", 0}, {"host", HostName()}};
  const bool known = met || probes.nproc.value_or(1) == 1;
  return {{"ranks", known ? Json::array({first}) : Json::array()},
          {"stuck", false},
          {"message", absl::StrCat(ending.failure, "; its last words: ", LastWords(ending))}};
}

Json PrintedFields(const std::string& workload, const Ending& ending) {
  Json trial = {{"workload", workload}};
  // Libraries such as NCCL may print lines of their own.
  for (const std::string_view line : absl::StrSplit(ending.output, '\n')) {
    const Json fields = ParseJson(line).value_or(nullptr);
    if (fields.is_object()) trial.update(fields);
  }
  return trial;
}

absl::StatusOr<Json> TrialOf(const Probes& probes, const std::string& workload,
                             const Ending& ending) {
  Json trial = PrintedFields(workload, ending);
  if (ending.failure.empty()) {
    if (trial.contains("together")) return trial;
    return BadInput("with the words after --, %s measured nothing", workload);
  }
  const Json failure = trial.value("failure", Json::object());
  const bool blames = !failure.value("ranks", Json::array()).empty();
  if (ending.exit_code == ExitCode::kBadInput && !blames) {
    // Before the ranks have met, the error is all that a workload says.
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

absl::StatusOr<Measurements> Measure(const Probes& probes, const Installation& installation,
                                     const Path& folder) {
  Json json = {{"format_version", kFormatVersion}, {"trials", Json::array()}};
  const Path file = folder / kMeasurementsFile;
  for (const std::string& workload : probes.workloads) {
    std::cerr << "measuring " << workload << " on " << (probes.on_gpus ? "GPUs" : "CPUs") << "\n";
    TM_ASSIGN_OR_RETURN(const Ending ending, RunProbe(probes, installation, workload));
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

absl::Status TakePart(const Probes& probes, const Installation& installation) {
  for (const std::string& workload : probes.workloads) {
    TM_ASSIGN_OR_RETURN(const Ending ending, RunProbe(probes, installation, workload));
    std::cerr << ending.errors;
    if (ending.failure.empty()) continue;
    const Json never_met = {{"rank", 0}, {"host", ""}};
    if (PrintedFields(workload, ending)["failure"]["ranks"][0] != never_met) break;
    return absl::UnavailableError("without rank 0 there is no verdict");
  }
  return absl::OkStatus();
}

}  // namespace trainmark::cli::accept
