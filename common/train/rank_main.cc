#include "common/train/rank_main.h"

#include <iostream>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
#include "common/base/files.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/device/device.h"
#include "common/distributed/rendezvous.h"
#include "common/distributed/watchdog.h"
#include "common/logging/journal.h"
#include "common/logging/terminal.h"
#include "common/train/commands.h"
#include "common/train/connect.h"
#include "common/train/qualify/qualify.h"

namespace trainmark {
namespace {

struct RankCommand {
  absl::StatusOr<ExitCode> (*run)(Job&);
  bool needs_model = true;
  bool prints_results = false;  // Then they have standard output to themselves.
  void (*record_failure)(const absl::Status&, std::span<const std::string> hosts) = nullptr;
};

const RankCommand& CommandOf(const Request& request) {
  static const std::map<std::string, RankCommand> commands = {
      {"train", {.run = TrainCommand}},
      {"eval", {.run = EvalCommand}},
      {"bench", {.run = BenchCommand}},
      {"prepare", {.run = PrepareCommand, .needs_model = false}},
      {"plan", {.run = PlanCommand, .needs_model = false, .prints_results = true}},
      {"predict", {.run = PredictCommand, .prints_results = true}},
      {"probe",
       {.run = ProbeCommand, .prints_results = true, .record_failure = RecordProbeFailure}}};
  return commands.at(request.arguments.command);
}

// Leaves the ranks connected in `communicator`.
absl::StatusOr<ExitCode> RunCommand(const Request& request, const Meeting& meeting,
                                    Watchdog& watchdog, Journal& journal,
                                    std::unique_ptr<Communicator>& communicator) {
  const DistributedConfig distributed = request.config.Get<RunConfig>().distributed();
  const GpuSharing sharing = distributed.backend() == DistributedConfig::gloo ? GpuSharing::kAllowed
                             : meeting.launcher == kOwnLauncher ? GpuSharing::kOneEach
                                                                : GpuSharing::kMayBeAssigned;
  TM_ASSIGN_OR_RETURN(const torch::Device device,
                      FindDevice(request.arguments.device, meeting.local, sharing));
  TM_ASSIGN_OR_RETURN(communicator, Connect(meeting, device, distributed, &watchdog));
  TM_ASSIGN_OR_RETURN(const Config agreed, AgreeOnRequest(request, device, *communicator));
  Config config = agreed;
  TM_ASSIGN_OR_RETURN(
      const Json qualification,
      qualify::QualifyFastPaths({request.definition, request.arguments, agreed, request.start_ms},
                                device, *communicator, journal, config));
  MakeCurrent(device);
  communicator->UseDevice(device);
  Job job({request.definition, request.arguments, config, request.start_ms, qualification}, device,
          *communicator, journal);
  const RankCommand& command = CommandOf(request);
  if (command.needs_model) TM_RETURN_IF_ERROR(job.Allocate());
  return command.run(job);
}

}  // namespace

int RunRank(const Request& request, const Rank& rank) {
  const RankCommand& command = CommandOf(request);
  Journal journal(rank.shard().rank > 0    ? nullptr
                  : command.prints_results ? &std::cerr
                                           : &std::cout,
                  !command.prints_results && TerminalColumns(STDOUT_FILENO) > 0);
  std::span<const std::string> hosts;
  const auto on_ending = [&](const absl::Status& ending, bool ours) {
    if (command.record_failure != nullptr && (ours || rank.shard().rank == 0)) {
      command.record_failure(ending, hosts);
    }
    if (ours && rank.ClaimFailure(ToExitCode(ending))) Complain(ending);
    journal.Record(absl::StrCat("error: ", ending.message()));
    return ToExitCode(ending);
  };

  const auto timeout = Timeout(request.config.Get<RunConfig>().distributed());
  const absl::StatusOr<Meeting> meeting = Meet(rank, timeout, &journal);
  if (!meeting.ok()) return on_ending(meeting.status(), /*ours=*/true);
  hosts = meeting->hosts;
  Watchdog watchdog(rank, *meeting, {timeout, on_ending});
  // It stays connected until the ending is known, so that no other rank fails first for want of
  // this one.
  std::unique_ptr<Communicator> communicator;
  const absl::StatusOr<ExitCode> result = CatchExceptions(
      [&] { return RunCommand(request, *meeting, watchdog, journal, communicator); });
  if (!result.ok()) return ToExitCode(watchdog.End(result.status()));
  const absl::StatusOr<ExitCode> checked = UnlessOutputFailed(result);
  if (!checked.ok()) Complain(checked.status());
  return ToExitCode(checked);
}

absl::StatusOr<ExitCode> UnlessOutputFailed(absl::StatusOr<ExitCode> result) {
  if (result.ok() && *result == ExitCode::kDone) TM_RETURN_IF_ERROR(CheckStandardOutput());
  return result;
}

int ToExitCode(const absl::StatusOr<ExitCode>& result) {
  return static_cast<int>(result.value_or(IsBadInput(result.status())       ? ExitCode::kBadInput
                                          : IsInterruption(result.status()) ? ExitCode::kInterrupted
                                                                            : ExitCode::kFailure));
}

void Complain(const absl::Status& error) {
  // A progress bar may be on the line.
  std::cerr << absl::StrCat(TerminalColumns(STDERR_FILENO) > 0 ? kClearLine : "",
                            IsInterruption(error) ? "" : "error: ", error.message(), "\n");
}

}  // namespace trainmark
