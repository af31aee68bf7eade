#include <algorithm>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/distributed/discovery.h"
#include "common/train/arguments.h"
#include "tools/trainmark/accept/judge.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/probes.h"
#include "tools/trainmark/accept/report.h"
#include "tools/trainmark/accept/verdict.h"
#include "tools/trainmark/commands.h"
#include "tools/trainmark/driver.h"
#include "tools/trainmark/out_folder.h"
#include "tools/trainmark/system.h"

namespace trainmark::cli {
namespace {

constexpr Flag kAcceptFlags[] = {
    {"workloads", "NAME,...", "default: resnet. Words after -- go to each"},
    {"device", "auto|cpu|cuda", "default: auto, GPUs if the machine has their driver"},
    {"nproc", "N", "ranks to start here (default: a launcher's; or all GPUs, or up to 4 cores)"},
    {"out", "DIR", "for the measurements and the report (default: a new folder under runs/)"},
    {"baseline", "FILE", "also compare with the measurements of a good system"},
    {"save_baseline", "FILE", "copy the measurements there, if the verdict is pass"},
    {"tolerance", "PERCENT", "by which a rank may be slower (default: 3 to 10, from its peers)"},
    {"timeout", "SECONDS", "after which a rank is absent or stuck (default: 60)"},
    {"drill", "slow_compute|slow_input|hang|crash|corrupt", "inject this fault"},
    {"drill_rank", "N", "into this rank"},
    {"measurements", "FILE", "judge these again, and run nothing"},
    {"json", "", "print one JSON object"}};

constexpr int kMostCpuRanks = 4;

absl::Status Validate(const Flags& flags) {
  if (flags.Has("drill") != flags.Has("drill_rank"))
    return BadInput("--drill and --drill_rank go together");
  if (flags.Has("drill") && flags.Has("save_baseline"))
    return BadInput("a drill makes no baseline");
  if (!flags.Has("measurements")) return absl::OkStatus();
  for (const char* name : {"workloads", "device", "nproc", "timeout", "drill"}) {
    if (flags.Has(name)) return BadInput("--measurements runs nothing, so it takes no --%s", name);
  }
  return flags.passed_on().empty() ? absl::OkStatus()
                                   : BadInput("--measurements takes nothing after --");
}

absl::StatusOr<accept::Probes> ProbesOf(const Installation& installation, const Flags& flags,
                                        bool launched) {
  accept::Probes probes = {};
  for (const std::string_view part : absl::StrSplit(flags.Text("workloads", "resnet"), ',')) {
    const std::string name(absl::StripAsciiWhitespace(part));
    if (std::ranges::count(installation.workloads(), name) == 0) {
      return BadInput("--workloads: '%s' is none; %s", name,
                      Suggest(name, installation.workloads()));
    }
    if (std::ranges::count(probes.workloads, name) == 0) probes.workloads.push_back(name);
  }

  // A machine whose GPUs have gone must not pass on its CPUs, so the driver alone decides.
  const std::string device = flags.Text("device", "auto");
  const Driver driver = device == "cpu" ? Driver() : AskDriver();
  probes.on_gpus = device == "cuda";
  if (device == "auto" && driver.installed) {
    TM_ASSIGN_OR_RETURN(const Libraries libraries,
                        ProbeLibraries(installation, /*try_gpus=*/false));
    probes.on_gpus = libraries.cuda_build;
  }
  if (!launched) {
    const int all = probes.on_gpus ? driver.gpus.size() : std::min(UsableCores(), kMostCpuRanks);
    TM_ASSIGN_OR_RETURN(probes.nproc, flags.Count("nproc", std::max(all, 1)));
  }

  TM_ASSIGN_OR_RETURN(const int timeout, flags.Count("timeout", 60));
  probes.arguments = {absl::StrCat("distributed.timeout_seconds=", timeout)};
  if (flags.Has("drill")) {
    probes.arguments.push_back("probe.drill=" + flags.Text("drill"));
    probes.arguments.push_back("probe.drill_rank=" + flags.Text("drill_rank"));
  }
  std::ranges::copy(flags.passed_on(), std::back_inserter(probes.arguments));
  return probes;
}

// Empty if old measurements are judged and no folder is asked for.
absl::StatusOr<Path> FolderOf(const Flags& flags) {
  if (flags.Has("measurements") && !flags.Has("out")) return Path();
  Path folder = ParsePath(flags.Text("out", DatedFolder("accept")));
  TM_RETURN_IF_ERROR(CheckOutIsEmpty(folder));
  TM_RETURN_IF_ERROR(CreateFolderOf("out", folder));
  return folder;
}

absl::StatusOr<std::vector<accept::Trial>> BaselineOf(const Flags& flags,
                                                      std::optional<double> tolerance) {
  if (!flags.Has("baseline")) return std::vector<accept::Trial>();
  TM_ASSIGN_OR_RETURN(accept::Measurements good,
                      accept::ReadMeasurements(ParsePath(flags.Text("baseline"))));
  const accept::Verdict verdict = accept::Judge(good.trials, {.tolerance = tolerance});
  if (!verdict.findings.empty() || !verdict.doubts.empty()) {
    return BadInput("%s is from a run that does not pass at this tolerance, so it is no baseline",
                    flags.Text("baseline"));
  }
  return std::move(good.trials);
}

absl::Status MakeRoomFor(const Path& baseline) {
  if (Exists(baseline))
    return BadInput("%s exists; choose another --save_baseline", baseline.string());
  return CreateFolderOf("save_baseline", baseline.parent_path());
}

absl::StatusOr<Exit> Conclude(const accept::Measurements& measured, const accept::Verdict& verdict,
                              const Path& folder, const Flags& flags) {
  const std::string json = ToText(ToJson(verdict, measured.trials), 2) + "\n";
  std::cout << (flags.Has("json") ? json : Describe(verdict, measured.trials)) << std::flush;
  if (!folder.empty()) {
    TM_RETURN_IF_ERROR(WriteFileAtomically(folder / "verdict.json", json));
    TM_RETURN_IF_ERROR(
        WriteFileAtomically(folder / "report.html", ToPage(verdict, measured.trials)));
    std::cerr << "the report is " << (folder / "report.html").string() << "\n";
  }
  if (verdict.word() != "pass") {
    if (flags.Has("save_baseline")) std::cerr << "no baseline was saved, since it did not pass\n";
    return verdict.findings.empty() ? Exit::kUndecided : Exit::kNotWell;
  }
  if (flags.Has("save_baseline"))
    TM_RETURN_IF_ERROR(
        accept::WriteMeasurements(ParsePath(flags.Text("save_baseline")), measured.json));
  return Exit::kWell;
}

absl::StatusOr<Exit> Accept(const Installation& installation, const Flags& flags) {
  TM_RETURN_IF_ERROR(Validate(flags));
  TM_ASSIGN_OR_RETURN(const std::optional<double> tolerance, flags.Share("tolerance"));
  std::optional<accept::Probes> probes;
  accept::Measurements measured;
  if (flags.Has("measurements")) {
    TM_ASSIGN_OR_RETURN(measured, accept::ReadMeasurements(ParsePath(flags.Text("measurements"))));
  } else {
    TM_ASSIGN_OR_RETURN(
        const std::optional<Placement> placement,
        flags.Has("nproc") ? std::nullopt : DiscoverPlacement(EnvironmentVariables()));
    TM_ASSIGN_OR_RETURN(probes, ProbesOf(installation, flags, placement.has_value()));
    CatchStopSignals();
    if (placement && placement->shard.rank > 0) {
      TM_RETURN_IF_ERROR(accept::TakePart(*probes, installation));
      return Exit::kWell;
    }
  }
  TM_ASSIGN_OR_RETURN(const std::vector<accept::Trial> baseline, BaselineOf(flags, tolerance));
  if (flags.Has("save_baseline"))
    TM_RETURN_IF_ERROR(MakeRoomFor(ParsePath(flags.Text("save_baseline"))));
  TM_ASSIGN_OR_RETURN(const Path folder, FolderOf(flags));
  if (probes) {
    probes->baseline = baseline;
    TM_ASSIGN_OR_RETURN(measured, accept::Measure(*probes, installation, folder));
  } else if (!folder.empty()) {
    TM_RETURN_IF_ERROR(
        accept::WriteMeasurements(folder / accept::kMeasurementsFile, measured.json));
  }
  return Conclude(measured, accept::Judge(measured.trials, {baseline, tolerance}), folder, flags);
}

}  // namespace

Subcommand AcceptCommand() {
  return {.name = "accept",
          .help = "decide whether this machine or cluster is healthy, and name the rank at fault",
          .flags = kAcceptFlags,
          .run = Accept,
          .hint = kWorkloadHint};
}

}  // namespace trainmark::cli
