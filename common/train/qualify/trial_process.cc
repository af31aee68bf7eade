#include "common/train/qualify/trial_process.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "common/base/process.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/formats/json_parser.h"

namespace trainmark::qualify {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialSpec, config, device, paths, samples, trains, only_graph,
                                   rank, ranks, ranks_on_host, ranks_on_cores, own_address,
                                   loopback, store_address, store_port)

namespace {

constexpr char kSpecVariable[] = "TRAINMARK_TRIAL";

// Uses stdio, because std::cout is muted while Gloo connects. The leading newline ends any line
// that a library left unfinished.
void PrintReport(const Json& report) {
  std::fputs(absl::StrCat("\n", ToText(report), "\n").c_str(), stdout);
  std::fflush(stdout);
}

// Parses the child's reports, and enforces the time limit on each piece of work.
class TrialMonitor {
 public:
  TrialMonitor(TimeLimits limits, Journal& journal)
      : limits_(limits), journal_(journal), allowed_seconds_(limits.other_seconds) {}

  // Takes all of the child's output so far, and returns whether the child may continue.
  bool Read(std::string_view output) {
    for (size_t end = 0; (end = output.find('\n', read_)) != std::string_view::npos;
         read_ = end + 1) {
      const absl::StatusOr<Json> report = ParseJsonObject(output.substr(read_, end - read_));
      if (report.ok()) HandleReport(*report);
    }
    overdue_ = absl::Now() > last_report_ + absl::Seconds(allowed_seconds_);
    return !overdue_ && CaughtStopSignal() == 0;
  }

  absl::StatusOr<TrialResult> Finish(const ProcessResult& ending) {
    const bool hung = overdue_;
    Read(ending.output);
    TM_RETURN_IF_ERROR(CheckNotInterrupted());
    if (ended_) return std::move(result_);
    if (IsBadInput(error_)) return error_;
    const std::string cause =
        !error_.ok() ? std::string(error_.message()) : LastOutputLine({.errors = ending.errors});
    // Linux kills a process that takes too much memory.
    result_.out_of_memory = ending.signal == SIGKILL || absl::IsResourceExhausted(error_) ||
                            absl::StrContains(cause, "out of memory");
    const std::string first_line = cause.substr(0, cause.find('\n'));
    if (hung) {
      result_.failure = {path_, "hang",
                         absl::StrFormat("it had not ended after %.3g s", allowed_seconds_)};
    } else if (!error_.ok()) {
      result_.failure = {path_, "crash", first_line};
    } else {
      result_.failure = {path_, "crash",
                         absl::StrCat(ending.failure, cause.empty() ? "" : ": ", first_line)};
    }
    return std::move(result_);
  }

 private:
  void HandleReport(const Json& report) {
    last_report_ = absl::Now();
    if (report.contains("stage")) journal_.Say("  " + report.value("stage", ""));
    if (report.contains("rejected")) result_.rejected.push_back(report["rejected"]);
    if (report.contains("passed")) result_.passed = report["passed"];
    if (report.contains("failure")) result_.failure = report["failure"].get<Rejection>();
    ended_ |= report.contains("passed") || report.contains("failure");
    if (report.contains("error")) {
      error_ = absl::Status(report["code"], report.value("error", ""));
      return;
    }
    path_ = report.value("path", "");
    allowed_seconds_ = report.contains("reference_seconds")
                           ? limits_.path_seconds + 20 * report.value("reference_seconds", 0.0)
                           : limits_.other_seconds;
  }

  const TimeLimits limits_;
  Journal& journal_;
  size_t read_ = 0;
  absl::Time last_report_ = absl::Now();
  double allowed_seconds_;
  bool overdue_ = false;
  std::string path_;  // The fast path that is running.
  absl::Status error_;
  bool ended_ = false;
  TrialResult result_;
};

}  // namespace

absl::StatusOr<TrialResult> RunTrialProcess(const TrialSpec& spec, TimeLimits limits,
                                            Journal& journal) {
  TrialMonitor monitor(limits, journal);
  const Command command = {.words = {"/proc/self/exe"},
                           .environment = {{kSpecVariable, ToText(spec)}},
                           .watch = [&](std::string_view output) { return monitor.Read(output); }};
  TM_ASSIGN_OR_RETURN(const ProcessResult ending, RunProcess(command, std::chrono::years(1)));
  // Ctrl-C and schedulers signal the child too, and it may die before this process gets the signal.
  if (std::ranges::count(kStopSignals, ending.signal) > 0) {
    return absl::CancelledError(absl::StrCat("interrupted by ", StopSignalName(ending.signal),
                                             " while qualifying the fast paths"));
  }
  return monitor.Finish(ending);
}

std::optional<TrialSpec> TrialSpecOfThisProcess() {
  const char* spec = std::getenv(kSpecVariable);
  if (spec == nullptr) return std::nullopt;
  return Json::parse(spec).get<TrialSpec>();
}

void ReportStage(std::string_view stage) { PrintReport({{"stage", stage}}); }

void ReportOtherWork() { PrintReport(Json::object()); }

void ReportPathWork(std::string_view path, double reference_seconds) {
  PrintReport({{"path", path}, {"reference_seconds", reference_seconds}});
}

void ReportRejection(const Rejection& rejection) { PrintReport({{"rejected", rejection}}); }

void ReportPassed(const PathNames& paths) { PrintReport({{"passed", paths}}); }

void ReportFailure(const Rejection& failure) { PrintReport({{"failure", failure}}); }

void ReportError(const absl::Status& error) {
  PrintReport({{"error", error.message()}, {"code", error.code()}});
}

}  // namespace trainmark::qualify
