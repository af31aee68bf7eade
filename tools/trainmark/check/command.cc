#include "tools/trainmark/check/command.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/formats/json.h"
#include "tools/trainmark/check/correctness_items.h"
#include "tools/trainmark/check/item.h"
#include "tools/trainmark/check/report.h"
#include "tools/trainmark/check/runner.h"
#include "tools/trainmark/check/speed_items.h"
#include "tools/trainmark/doctor/diagnosis.h"
#include "tools/trainmark/doctor/system.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/out_folder.h"
#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {
namespace {

constexpr Flag kCheckFlags[] = {
    {"device", "cuda|cpu", "default: cuda. cpu takes the GPU's paths on the processor"},
    {"out", "DIR", "for report.json and the logs (default: a new folder under runs/)"},
    {"speed", "WORKLOAD", "time it against PyTorch instead; words after -- go to its script"},
    {"python", "PROGRAM", "the Python that has the PyTorch to time (default: python3)"},
    {"only", "TEXT,...", "run just the items whose names hold one of these"},
    {"jobs", "N", "items at a time (default: one for every four cores, up to 4)"},
    {"time_limit", "SECONDS", "for all items (default: 560, or 3600 on a CPU)"}};

absl::Status Validate(const Installation& installation, const Flags& flags) {
  if (!flags.Has("speed")) {
    if (flags.Has("python") || !flags.passthrough_args().empty()) {
      return BadInput("--python and the words after -- are for --speed");
    }
    return absl::OkStatus();
  }
  if (flags.Has("jobs")) return BadInput("--speed times one contestant at a time; drop --jobs");
  TM_ASSIGN_OR_RETURN(const WorkloadProgram workload,
                      installation.FindWorkload(flags.Text("speed")));
  if (Exists(installation.SpeedScript(workload.description.name))) return absl::OkStatus();
  return BadInput("--speed: %s has no script that times it against PyTorch",
                  workload.description.name);
}

absl::StatusOr<RunOptions> OptionsOf(const Flags& flags, bool on_gpu, int cores) {
  const bool speed = flags.Has("speed");
  RunOptions options = {.folder =
                            std::filesystem::absolute(flags.Text("out", DatedFolder("check")))};
  TM_RETURN_IF_ERROR(CheckOutIsEmpty(options.folder));
  TM_ASSIGN_OR_RETURN(options.jobs, flags.Count("jobs", speed ? 1 : std::clamp(cores / 4, 1, 4)));
  TM_ASSIGN_OR_RETURN(const int seconds, flags.Count("time_limit", on_gpu ? 560 : 3600));
  options.time_limit = std::chrono::seconds(seconds);
  return options;
}

absl::StatusOr<std::vector<Item>> ItemsOf(const Installation& installation, const Flags& flags,
                                          int gpus) {
  if (!flags.Has("speed")) return CorrectnessItems(installation, gpus);
  TM_ASSIGN_OR_RETURN(const WorkloadProgram workload,
                      installation.FindWorkload(flags.Text("speed")));
  const Command script = {{flags.Text("python", "python3"),
                           installation.SpeedScript(workload.description.name), workload.program,
                           gpus > 0 ? "--device=cuda" : "--device=cpu"}};
  return SpeedItems(script.With(flags.passthrough_args()));
}

// The items that --only leaves out stay in the report, as skipped.
absl::StatusOr<std::vector<Result>> Select(std::span<const Item> items, const std::string& only) {
  std::vector<Result> results(items.size(), {Verdict::kSkipped, "--only leaves it out"});
  const std::vector<std::string> parts = absl::StrSplit(only, ',', absl::SkipEmpty());
  if (parts.empty()) return std::vector<Result>(items.size());
  for (const std::string& part : parts) {
    bool matched = false;
    for (size_t i = 0; i < items.size(); ++i) {
      if (!absl::StrContainsIgnoreCase(items[i].name, part)) continue;
      results[i] = {};
      matched = true;
    }
    if (!matched) return BadInput("--only: no item has '%s' in its name", part);
  }
  return results;
}

absl::StatusOr<Exit> Check(const Installation& installation, const Flags& flags) {
  TM_RETURN_IF_ERROR(Validate(installation, flags));
  const std::string device = flags.Text("device", "cuda");
  const System system = Examine(installation, /*try_gpus=*/device == "cuda");
  TM_ASSIGN_OR_RETURN(RunOptions options, OptionsOf(flags, device == "cuda", system.cores));
  const std::vector<Finding> findings = Diagnose(system, device);
  std::cout << Describe(system) << Describe(findings) << std::flush;
  if (!system.libraries.ok() || !system.start_errors.empty()) {
    return BadInput("the programs cannot run here");
  }
  // Continue despite any other GPU problem, so that the items show what still works.
  const int gpus = device == "cuda" ? system.libraries->gpu_errors.size() : 0;
  if (device == "cuda" && gpus == 0) {
    return BadInput("there is no usable GPU; --device=cpu checks the GPU's code without one");
  }
  TM_ASSIGN_OR_RETURN(const std::vector<Item> items, ItemsOf(installation, flags, gpus));
  TM_ASSIGN_OR_RETURN(std::vector<Result> results, Select(items, flags.Text("only")));

  const Path file = options.folder / "report.json";
  const auto overall = [&] { return HasProblem(findings) ? "failed" : OverallVerdict(results); };
  const auto speeds = [&] { return flags.Has("speed") ? CompareSpeeds(items, results) : Json(); };
  options.on_change = [&](size_t changed) {
    if (results[changed].verdict != Verdict::kRunning) {
      std::cout << DescribeItem(items[changed], results[changed]) << std::flush;
    }
    const Json report = {{"format_version", kCheckReportFormatVersion},
                         {"verdict", overall()},
                         {"device", device},
                         {"system", ToJson(system)},
                         {"findings", ToJson(findings)},
                         {"speed", speeds()},
                         {"items", ToJson(items, results)}};
    return WriteFileAtomically(file, ToText(report, 2) + "\n");
  };
  TM_RETURN_IF_ERROR(CreateFolderForFlag("out", options.folder));
  TM_RETURN_IF_ERROR(RunItems(items, options, results));
  std::cout << DescribeSpeeds(speeds()) << DescribeTotals(results) << "the check "
            << (overall() == "unfinished" ? "is " : "") << overall()
            << (gpus > 0 ? "" : " on the CPU, which says nothing of a GPU") << "; see "
            << file.string() << "\n";
  return SuccessIf(overall() == "passed");
}

}  // namespace

Subcommand CheckCommand() {
  return {.name = "check",
          .help = "prove the GPU path on this machine, with no data set",
          .flags = kCheckFlags,
          .run = Check,
          .example = "--speed=resnet"};
}

}  // namespace trainmark::cli
