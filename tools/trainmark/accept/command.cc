#include "tools/trainmark/accept/command.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/distributed/launch/discovery.h"
#include "tools/trainmark/accept/judge.h"
#include "tools/trainmark/accept/measurements.h"
#include "tools/trainmark/accept/page.h"
#include "tools/trainmark/accept/probes.h"
#include "tools/trainmark/accept/report.h"
#include "tools/trainmark/accept/verdict.h"
#include "tools/trainmark/doctor/driver.h"
#include "tools/trainmark/doctor/system.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/out_folder.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

constexpr Flag kAcceptFlags[] = {
    {"workloads", "NAME,...",
     "or paths of their programs (default: the usual load). Words after -- go to each"},
    {"device", "auto|cpu|cuda", "default: auto, GPUs if the machine has their driver"},
    {"nproc", "N", "ranks to start here (default: a launcher's; or all GPUs, or up to 4 cores)"},
    {"out", "DIR", "for the measurements and the report (default: a new folder under runs/)"},
    {"duration", "TIME", "then burn in: train for this long, such as 10m or 4h"},
    {"baseline", "FILE", "also compare with the measurements of a good system"},
    {"save_baseline", "FILE", "copy the measurements there, if the verdict is pass"},
    {"tolerance", "PERCENT",
     "by which a rank may be slower (default: 3 to 10 on GPUs, 13 on CPUs)"},
    {"timeout", "SECONDS", "after which a rank is absent or stuck (default: 60)"},
    {"drill", "FAULT",
     "inject slow_compute, slow_input, slow_device, contended, hang, crash, corrupt, slow_link, "
     "corrupt_link, late_slowdown or rare_corruption"},
    {"drill_rank", "N", "into this rank"},
    {"measurements", "FILE", "judge these again, and run nothing"},
    kCacheFlag,
    kJsonFlag};

constexpr int kMaxCpuRanks = 4;

absl::Status Validate(const Flags& flags) {
  if (flags.Has("drill") != flags.Has("drill_rank"))
    return BadInput("--drill and --drill_rank go together");
  if (flags.Has("drill") && flags.Has("save_baseline"))
    return BadInput("a drill makes no baseline");
  if (const std::string drill = flags.Text("drill");
      (drill == "late_slowdown" || drill == "rare_corruption") && !flags.Has("duration")) {
    return BadInput("--drill=%s strikes in a burn-in, so it needs --duration", drill);
  }
  if (!flags.Has("measurements")) return absl::OkStatus();
  for (const char* name : {"workloads", "duration", "device", "nproc", "timeout", "drill"}) {
    if (flags.Has(name)) return BadInput("--measurements runs nothing, so it takes no --%s", name);
  }
  return flags.passthrough_args().empty() ? absl::OkStatus()
                                          : BadInput("--measurements takes nothing after --");
}

absl::StatusOr<std::vector<WorkloadProgram>> WorkloadsOf(const Installation& installation,
                                                         const Flags& flags) {
  std::vector<WorkloadProgram> chosen;
  if (!flags.Has("workloads")) {
    std::ranges::copy_if(
        installation.workloads(), std::back_inserter(chosen),
        [](const WorkloadProgram& one) { return one.description.acceptance.is_default; });
    return chosen;
  }
  for (const std::string_view given : absl::StrSplit(flags.Text("workloads"), ',')) {
    const auto workload = installation.FindWorkload(std::string(absl::StripAsciiWhitespace(given)));
    TM_RETURN_IF_ERROR(At("--workloads", workload.status()));
    const auto same_name =
        std::ranges::find(chosen, workload->description.name,
                          [](const WorkloadProgram& one) { return one.description.name; });
    if (same_name == chosen.end()) {
      chosen.push_back(*workload);
    } else if (same_name->program != workload->program) {
      return BadInput("--workloads: two of these programs are named %s",
                      workload->description.name);
    }
  }
  return chosen;
}

absl::StatusOr<double> BurnInSeconds(const Flags& flags) {
  absl::Duration duration;
  if (!absl::ParseDuration(flags.Text("duration"), &duration) || duration < absl::Seconds(1) ||
      duration > absl::Hours(2400)) {
    return BadInput("--duration=%s: expected a time from 1s to 2400h, such as 90s, 10m or 1h30m",
                    flags.Text("duration"));
  }
  return absl::ToDoubleSeconds(duration);
}

absl::StatusOr<accept::ProbeOptions> ProbeOptionsOf(const Installation& installation,
                                                    const Flags& flags, bool launched) {
  accept::ProbeOptions probes = {};
  TM_ASSIGN_OR_RETURN(probes.workloads, WorkloadsOf(installation, flags));
  // Go by the driver and not by the number of GPUs, so that a machine whose GPUs have disappeared
  // cannot pass on its CPUs.
  const std::string device = flags.Text("device", "auto");
  const Driver driver = device == "cpu" ? Driver() : QueryDriver();
  probes.on_gpus = device == "cuda";
  if (device == "auto" && driver.installed) {
    TM_ASSIGN_OR_RETURN(const Libraries libraries,
                        ProbeLibraries(installation, /*try_gpus=*/false));
    probes.on_gpus = libraries.cuda_build;
  }
  if (!launched) {
    const int all = probes.on_gpus ? driver.gpus.size() : std::min(UsableCores(), kMaxCpuRanks);
    TM_ASSIGN_OR_RETURN(probes.nproc, flags.Count("nproc", std::max(all, 1)));
  }

  TM_ASSIGN_OR_RETURN(const int timeout, flags.Count("timeout", 60));
  probes.arguments = {absl::StrCat("distributed.timeout_seconds=", timeout)};
  if (flags.Has("cache")) probes.arguments.push_back("--cache=" + flags.PathOf("cache").string());
  probes.burns_in = flags.Has("duration");
  if (probes.burns_in) {
    TM_ASSIGN_OR_RETURN(const double seconds, BurnInSeconds(flags));
    probes.arguments.push_back(
        absl::StrFormat("probe.burn_in_seconds=%.3f", seconds / probes.workloads.size()));
  }
  if (flags.Has("drill")) {
    probes.arguments.push_back("probe.drill=" + flags.Text("drill"));
    probes.arguments.push_back("probe.drill_rank=" + flags.Text("drill_rank"));
  }
  std::ranges::copy(flags.passthrough_args(), std::back_inserter(probes.arguments));
  return probes;
}

// Creates the output folder. Returns an empty path if --measurements is given without --out.
absl::StatusOr<Path> FolderOf(const Flags& flags) {
  if (flags.Has("measurements") && !flags.Has("out")) return Path();
  Path folder = ParsePath(flags.Text("out", DatedFolder("accept")));
  TM_RETURN_IF_ERROR(CheckOutIsEmpty(folder));
  TM_RETURN_IF_ERROR(CreateFolderForFlag("out", folder));
  return folder;
}

bool CanBeBaseline(const accept::Measurements& measured, accept::JudgeOptions options) {
  options.is_baseline = true;
  return accept::Judge(measured.trials, options).outcome() == "pass";
}

absl::StatusOr<std::vector<accept::Trial>> BaselineOf(const Flags& flags,
                                                      std::optional<double> tolerance) {
  if (!flags.Has("baseline")) return std::vector<accept::Trial>();
  TM_ASSIGN_OR_RETURN(accept::Measurements good,
                      accept::ReadMeasurements(flags.PathOf("baseline")));
  if (!CanBeBaseline(good, {.tolerance = tolerance})) {
    return BadInput("%s is from a run that does not pass at this tolerance, so it is no baseline",
                    flags.Text("baseline"));
  }
  return std::move(good.trials);
}

absl::Status PrepareBaselinePath(const Path& baseline) {
  if (Exists(baseline))
    return BadInput("%s exists; choose another --save_baseline", baseline.string());
  return CreateFolderForFlag("save_baseline", baseline.parent_path());
}

absl::Status WriteReports(const accept::Verdict& verdict, const accept::Measurements& measured,
                          const Path& folder) {
  TM_RETURN_IF_ERROR(WriteFileAtomically(folder / "verdict.json",
                                         ToText(ToJson(verdict, measured.trials), 2) + "\n"));
  return WriteFileAtomically(folder / "report.html", ToPage(verdict, measured.trials));
}

absl::StatusOr<Exit> ReportVerdict(const accept::Measurements& measured,
                                   const accept::JudgeOptions& options, const Path& folder,
                                   const Flags& flags) {
  // The verdict is printed first, so that a full disk cannot lose it.
  const accept::Verdict verdict = accept::Judge(measured.trials, options);
  std::cout << (flags.Has("json") ? ToText(ToJson(verdict, measured.trials), 2) + "\n"
                                  : Describe(verdict, measured.trials))
            << std::flush;
  if (!folder.empty()) {
    TM_RETURN_IF_ERROR(WriteReports(verdict, measured, folder));
    std::cerr << "the report is " << (folder / "report.html").string() << "\n";
  }
  if (flags.Has("save_baseline") && CanBeBaseline(measured, options)) {
    TM_RETURN_IF_ERROR(accept::WriteMeasurements(flags.PathOf("save_baseline"), measured.json));
    std::cerr << "the baseline is " << flags.PathOf("save_baseline").string() << "\n";
  } else if (flags.Has("save_baseline")) {
    std::cerr << "no baseline was saved, since it did not pass\n";
  }
  if (CaughtStopSignal() != 0 && measured.trials.back().is_unfinished)
    return absl::CancelledError("interrupted; that is the verdict so far");
  if (verdict.outcome() == "pass") return Exit::kSuccess;
  return verdict.findings.empty() ? Exit::kInconclusive : Exit::kFailure;
}

absl::StatusOr<Exit> Accept(const Installation& installation, const Flags& flags) {
  TM_RETURN_IF_ERROR(Validate(flags));
  TM_ASSIGN_OR_RETURN(const std::optional<double> tolerance, flags.PercentAsFraction("tolerance"));
  std::optional<accept::ProbeOptions> probes;
  accept::Measurements measured;
  if (flags.Has("measurements")) {
    TM_ASSIGN_OR_RETURN(measured, accept::ReadMeasurements(flags.PathOf("measurements")));
  } else {
    TM_ASSIGN_OR_RETURN(
        const std::optional<Placement> placement,
        flags.Has("nproc") ? std::nullopt : DiscoverPlacement(EnvironmentVariables()));
    TM_ASSIGN_OR_RETURN(probes, ProbeOptionsOf(installation, flags, placement.has_value()));
    CatchStopSignals();
    if (placement && placement->shard.rank > 0) {
      TM_RETURN_IF_ERROR(accept::ProbeOnOtherRank(*probes));
      return Exit::kSuccess;
    }
  }
  TM_ASSIGN_OR_RETURN(const std::vector<accept::Trial> baseline, BaselineOf(flags, tolerance));
  if (flags.Has("save_baseline"))
    TM_RETURN_IF_ERROR(PrepareBaselinePath(flags.PathOf("save_baseline")));
  TM_ASSIGN_OR_RETURN(const Path folder, FolderOf(flags));
  const absl::Cleanup remove_if_unused = [&] {
    std::error_code ignored;  // A folder that has files stays.
    if (!flags.Has("out")) std::filesystem::remove(folder, ignored);
  };
  const accept::JudgeOptions options = {baseline, tolerance};
  if (probes) {
    probes->baseline = baseline;
    probes->judge_so_far =
        [&](const accept::Measurements& so_far) -> absl::StatusOr<accept::Verdict> {
      accept::Verdict verdict = accept::Judge(so_far.trials, options);
      TM_RETURN_IF_ERROR(WriteReports(verdict, so_far, folder));
      return verdict;
    };
    TM_ASSIGN_OR_RETURN(measured, accept::Measure(*probes, folder));
  } else if (!folder.empty()) {
    TM_RETURN_IF_ERROR(
        accept::WriteMeasurements(folder / accept::kMeasurementsFile, measured.json));
  }
  return ReportVerdict(measured, options, folder, flags);
}

}  // namespace

Subcommand AcceptCommand() {
  return {.name = "accept",
          .help = "decide whether this machine or cluster is healthy, and name what is at fault",
          .flags = kAcceptFlags,
          .run = Accept,
          .hint = kWorkloadHint,
          .example = "--duration=4h --out=runs/burn-in"};
}

}  // namespace trainmark::cli
