#include "tools/trainmark/accept/probes.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/machine.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/formats/workload_description.h"
#include "common/logging/progress_line.h"
#include "tools/trainmark/accept/probe_output.h"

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

Command ProbeCommand(const ProbeOptions& probes, const WorkloadProgram& workload) {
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
  return command.With(probes.arguments);
}

absl::Status NoVerdict() { return absl::CancelledError("interrupted; there is no verdict"); }

// Describes a failure that the workload did not report. Rank 0 reports every failure but its own
// death, so it is blamed if the ranks had met or if it was the only rank.
Json SilentFailure(const ProbeOptions& probes, const ProcessResult& ending, bool met) {
  const Json first = {{"rank", 0}, {"host", HostName()}};
  const bool known = met || probes.nproc.value_or(1) == 1;
  return {{"ranks", known ? Json::array({first}) : Json::array()},
          {"stuck", false},
          {"message", absl::StrCat(ending.failure, "; its last words: ", LastOutputLine(ending))}};
}

absl::StatusOr<Json> TrialOf(const ProbeOptions& probes, Json trial, const ProcessResult& ending) {
  const std::string workload = trial["workload"];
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

// Runs the probes of rank 0, shows their progress, and keeps the files in the folder up to date.
class Recorder {
 public:
  Recorder(const ProbeOptions& probes, const Path& folder)
      : probes_(probes), folder_(folder), file_(folder / kMeasurementsFile) {}

  absl::StatusOr<Measurements> Run() {
    for (const WorkloadProgram& program : probes_.workloads) {
      const std::string& workload = program.description.name;
      std::cerr << "measuring " << workload << " on " << (probes_.on_gpus ? "GPUs" : "CPUs")
                << "\n";
      ProbeOutput output(workload);
      TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProbe(program, output));
      const absl::StatusOr<Json> trial = TrialOf(probes_, output.trial(), ending);
      // A refusal leaves the folder empty, so that the corrected command can name it again.
      if (trial.ok() || Exists(file_))
        TM_RETURN_IF_ERROR(WriteFileAtomically(folder_ / (workload + ".txt"), ending.errors));
      if (CaughtStopSignal() != 0) return Interrupted(output.trial());
      if (!trial.ok() && Exists(file_))
        std::cerr << "to judge the workloads before it: --measurements=" << file_.string() << "\n";
      TM_RETURN_IF_ERROR(trial.status());
      trials_.push_back(*trial);
      if (!ending.failure.empty() || &program == &probes_.workloads.back()) break;
      TM_RETURN_IF_ERROR(Write(trials_, /*is_unfinished=*/probes_.burns_in).status());
    }
    return Write(trials_, /*is_unfinished=*/false);
  }

 private:
  static double Now() { return 1e-3 * NowMilliseconds(); }

  absl::StatusOr<ProcessResult> RunProbe(const WorkloadProgram& program, ProbeOutput& output) {
    const Path scratch = folder_ / "scratch";
    Command command = ProbeCommand(probes_, program);
    if (probes_.burns_in) command.words.push_back("--out=" + scratch.string());
    absl::Status written;
    bool has_news = false;
    command.watch = [&](std::string_view printed) {
      has_news |= output.Read(printed);
      if (has_news && output.trial().contains("burn_in") && Now() >= next_write_) {
        has_news = false;
        written = WriteVerdictSoFar(output.trial());
      }
      ShowProgress(output);
      return written.ok();
    };
    TM_ASSIGN_OR_RETURN(ProcessResult ending, RunProcess(command, kNoLimit));
    TM_RETURN_IF_ERROR(written);
    TM_RETURN_IF_ERROR(RemoveRecursively(scratch));
    output.Read(ending.output);
    return ending;
  }

  absl::StatusOr<Measurements> Write(Json trials, bool is_unfinished) const {
    if (is_unfinished) trials.back()["unfinished"] = true;
    Json json = {{"format_version", kFormatVersion}, {"trials", std::move(trials)}};
    TM_RETURN_IF_ERROR(WriteMeasurements(file_, json));
    return ParseMeasurements(std::move(json));
  }

  // Writes the finished trials, and the running one if it has reached its burn-in.
  absl::StatusOr<Measurements> WriteSoFar(Json running) const {
    Json trials = trials_;
    // The ranks may have taken a stop signal for each other's failure.
    running.erase("failure");
    if (running.contains("burn_in")) trials.push_back(std::move(running));
    return Write(std::move(trials), /*is_unfinished=*/true);
  }

  absl::Status WriteVerdictSoFar(const Json& running) {
    const double start = Now();
    TM_ASSIGN_OR_RETURN(const Measurements measured, WriteSoFar(running));
    TM_ASSIGN_OR_RETURN(const Verdict verdict, probes_.judge_so_far(measured));
    findings_so_far_ = verdict.findings.empty()
                           ? "nothing found"
                           : absl::StrCat("findings: ", verdict.findings.size(), ", first ",
                                          verdict.findings[0].cause);
    // This work shares its host with ranks that are being timed, so it takes at most 2% of a core.
    next_write_ = Now() + 50 * (Now() - start);
    return absl::OkStatus();
  }

  absl::StatusOr<Measurements> Interrupted(const Json& running) const {
    if (!running.contains("burn_in") && (!probes_.burns_in || trials_.empty())) return NoVerdict();
    return WriteSoFar(running);
  }

  // Prints a line when the phase changes, and at intervals within a phase.
  void ShowProgress(const ProbeOutput& output) {
    const Json& trial = output.trial();
    const bool is_burning_in = trial.contains("burn_in");
    if (output.phase() == shown_phase_ && Now() < shown_at_ + (is_burning_in ? 30 : 10)) return;
    if (output.phase() != shown_phase_) phase_start_ = Now();
    shown_phase_ = output.phase();
    shown_at_ = Now();
    std::string line = absl::StrFormat("%8s  %s", FormatDuration(Now() - start_), shown_phase_);
    if (is_burning_in) {
      const Json& totals = trial["burn_in"];
      absl::StrAppendFormat(
          &line, ": %s of %s, %d checks, %s", FormatDuration(Now() - phase_start_),
          FormatDuration(totals["planned_seconds"]), totals["checks"].get<int>(), findings_so_far_);
    }
    std::cerr << line + "\n";
  }

  const ProbeOptions& probes_;
  const Path folder_;
  const Path file_;
  const double start_ = Now();
  Json trials_ = Json::array();
  double next_write_ = 0;
  std::string findings_so_far_;
  std::string shown_phase_;
  double shown_at_ = 0;
  double phase_start_ = 0;
};

}  // namespace

absl::StatusOr<Measurements> Measure(const ProbeOptions& probes, const Path& folder) {
  return Recorder(probes, folder).Run();
}

absl::Status ProbeOnOtherRank(const ProbeOptions& probes) {
  for (const WorkloadProgram& program : probes.workloads) {
    TM_ASSIGN_OR_RETURN(const ProcessResult ending,
                        RunProcess(ProbeCommand(probes, program), kNoLimit));
    if (CaughtStopSignal() != 0) {
      // A launcher may kill rank 0 when another rank fails, and rank 0 has a verdict to write.
      return probes.burns_in ? absl::OkStatus() : NoVerdict();
    }
    std::cerr << ending.errors;
    if (ending.failure.empty()) continue;
    const Json never_met = {{"rank", 0}, {"host", ""}};
    ProbeOutput output(program.description.name);
    output.Read(ending.output);
    if (Json(output.trial())["failure"]["ranks"][0] != never_met) break;
    return absl::UnavailableError("without rank 0 there is no verdict");
  }
  return absl::OkStatus();
}

}  // namespace trainmark::cli::accept
