#include "common/train/rank_main.h"

#include <iostream>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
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

namespace trainmark {
namespace {

// Leaves the ranks connected in `communicator`.
absl::StatusOr<ExitCode> RunCommand(const Request& request, const Meeting& meeting,
                                    Watchdog& watchdog, Journal& journal,
                                    std::unique_ptr<Communicator>& communicator) {
  static const std::map<std::string, absl::StatusOr<ExitCode> (*)(Job&)> commands = {
      {"train", TrainCommand},     {"eval", EvalCommand}, {"bench", BenchCommand},
      {"prepare", PrepareCommand}, {"plan", PlanCommand}, {"predict", PredictCommand},
      {"probe", ProbeCommand}};
  const DistributedConfig distributed = request.config.Get<RunConfig>().distributed();
  const GpuSharing sharing = distributed.backend() == DistributedConfig::gloo ? GpuSharing::kAllowed
                             : meeting.launcher == kOwnLauncher ? GpuSharing::kOneEach
                                                                : GpuSharing::kMayBeAssigned;
  TM_ASSIGN_OR_RETURN(const torch::Device device,
                      SelectDevice(request.arguments.device, meeting.local, sharing));
  TM_ASSIGN_OR_RETURN(communicator, Connect(meeting, device, distributed, &watchdog));
  TM_ASSIGN_OR_RETURN(const Config config, AgreeOnRequest(request, device, *communicator));
  Job job({request.definition, request.arguments, config, request.start_ms}, device, *communicator,
          journal);
  TM_RETURN_IF_ERROR(job.status());
  return commands.at(request.arguments.command)(job);
}

}  // namespace

int RunRank(const Request& request, const Rank& rank) {
  const std::string& command = request.arguments.command;
  // The results of these have standard output to themselves.
  const bool prints = command == "predict" || command == "plan" || command == "probe";
  Journal journal(rank.shard().rank > 0 ? nullptr
                  : prints              ? &std::cerr
                                        : &std::cout,
                  !prints && TerminalColumns(STDOUT_FILENO) > 0);
  std::span<const std::string> hosts;
  const auto on_ending = [&](const absl::Status& ending, bool ours) {
    if (command == "probe" && (ours || rank.shard().rank == 0)) RecordProbeFailure(ending, hosts);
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
  return result.ok() ? ToExitCode(result) : ToExitCode(watchdog.End(result.status()));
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
