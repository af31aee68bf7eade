#include "common/train/commands/rank_main.h"

#include <iostream>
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
#include "common/device/precision.h"
#include "common/distributed/launch/rendezvous.h"
#include "common/distributed/watchdog/watchdog.h"
#include "common/logging/journal.h"
#include "common/logging/terminal.h"
#include "common/train/qualify/qualify.h"
#include "common/train/run/connect.h"
#include "common/train/run/sharding_choice.h"

namespace trainmark {
namespace {

// Stores the process group in `communicator`, so that the ranks stay connected after the return.
absl::StatusOr<ExitCode> RunCommand(const CommandSpec& command, const Request& request,
                                    const Rendezvous& rendezvous, Watchdog& watchdog,
                                    Journal& journal, std::unique_ptr<Communicator>& communicator) {
  const DistributedConfig distributed = request.config.Get<RunConfig>().distributed();
  const GpuSharing sharing = distributed.backend() == DistributedConfig::gloo ? GpuSharing::kAllowed
                             : rendezvous.launcher == kOwnLauncher ? GpuSharing::kOneEach
                                                                   : GpuSharing::kMayBeAssigned;
  TM_ASSIGN_OR_RETURN(const torch::Device device,
                      FindDevice(request.arguments.device, rendezvous.local, sharing));
  TM_ASSIGN_OR_RETURN(communicator, Connect(rendezvous, device, distributed, &watchdog));
  TM_ASSIGN_OR_RETURN(const Config agreed, AgreeOnRequest(request, device, *communicator));
  if (command.needs_model && command.purpose.computes_gradients) {
    TM_RETURN_IF_ERROR(CheckDeviceTrainsIn(request.config.Get<RunConfig>().precision(), device));
  }
  if (command.needs_model) {
    TM_RETURN_IF_ERROR(CheckModelFits(request, DescribeDevices(request, device, *communicator)));
  }
  Config config = agreed;
  TM_ASSIGN_OR_RETURN(
      const Json qualification,
      qualify::QualifyFastPaths({request.definition, request.arguments, agreed, request.start_ms},
                                device, *communicator, journal, config));
  MakeCurrent(device);
  communicator->UseDevice(device);
  Job job({request.definition, request.arguments, config, request.start_ms, qualification}, device,
          *communicator, journal);
  if (command.needs_model) {
    TM_RETURN_IF_ERROR(job.Allocate());
    TM_RETURN_IF_ERROR(job.LoadFrozenWeights());
  }
  return command.run_on_rank(job);
}

}  // namespace

int RunRank(const CommandSpec& command, const Request& request, const Rank& rank) {
  Journal journal(rank.shard().rank > 0    ? nullptr
                  : command.prints_results ? &std::cerr
                                           : &std::cout,
                  !command.prints_results && TerminalColumns(STDOUT_FILENO) > 0);
  std::span<const std::string> hosts;
  const auto on_final_error = [&](const absl::Status& ending, bool ours) {
    if (command.record_failure != nullptr && (ours || rank.shard().rank == 0)) {
      command.record_failure(ending, hosts);
    }
    if (ours && rank.ClaimFailure(ToExitCode(ending))) PrintError(ending);
    journal.Record(absl::StrCat("error: ", ending.message()));
    return ToExitCode(ending);
  };

  const auto timeout = Timeout(request.config.Get<RunConfig>().distributed());
  const absl::StatusOr<Rendezvous> rendezvous = JoinRendezvous(rank, timeout, &journal);
  if (!rendezvous.ok()) return on_final_error(rendezvous.status(), /*ours=*/true);
  hosts = rendezvous->hosts;
  Watchdog watchdog(rank, *rendezvous, {timeout, on_final_error});
  // This rank stays connected until the watchdog has settled how the job ends. Otherwise another
  // rank might fail first with a lost connection, and hide the real error.
  std::unique_ptr<Communicator> communicator;
  const absl::StatusOr<ExitCode> result = CatchExceptions(
      [&] { return RunCommand(command, request, *rendezvous, watchdog, journal, communicator); });
  if (!result.ok()) return ToExitCode(watchdog.End(result.status()));
  const absl::StatusOr<ExitCode> checked = FailIfOutputFailed(result);
  if (!checked.ok()) PrintError(checked.status());
  return ToExitCode(checked);
}

absl::StatusOr<ExitCode> FailIfOutputFailed(absl::StatusOr<ExitCode> result) {
  if (result.ok() && *result == ExitCode::kDone) TM_RETURN_IF_ERROR(CheckStandardOutput());
  return result;
}

int ToExitCode(const absl::StatusOr<ExitCode>& result) {
  return static_cast<int>(result.value_or(IsBadInput(result.status())       ? ExitCode::kBadInput
                                          : IsInterruption(result.status()) ? ExitCode::kInterrupted
                                                                            : ExitCode::kFailure));
}

void PrintError(const absl::Status& error) {
  // A progress bar may be on the line.
  std::cerr << absl::StrCat(TerminalColumns(STDERR_FILENO) > 0 ? kClearLine : "",
                            IsInterruption(error) ? "" : "error: ", error.message(), "\n");
}

}  // namespace trainmark
