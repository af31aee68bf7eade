#include "common/train/program.h"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/base/exceptions.h"
#include "common/base/files.h"
#include "common/base/machine.h"
#include "common/base/secrets.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/distributed/launch/discovery.h"
#include "common/distributed/launch/launch.h"
#include "common/logging/journal.h"
#include "common/logging/mirror.h"
#include "common/train/commands/command_line.h"
#include "common/train/commands/help.h"
#include "common/train/commands/rank_main.h"
#include "common/train/commands/table.h"
#include "common/train/qualify/trial.h"
#include "common/train/qualify/trial_process.h"
#include "common/train/run/job.h"
#include "common/train/run/request.h"
#include "common/train/run/resolve.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"
#include "common/train/run/summary.h"

namespace trainmark {
namespace {

// Returns the placement that an external launcher, such as torchrun, gave this process. With
// --nproc the placement is ignored, and the process starts a job of its own.
absl::StatusOr<std::optional<Placement>> Discover(const Arguments& arguments, Journal& journal) {
  absl::StatusOr<std::optional<Placement>> found = DiscoverPlacement(EnvironmentVariables());
  if (!arguments.flags.Has("nproc")) return found;
  if (found.ok() && *found) {
    journal.Say(
        absl::StrFormat("warning: with --nproc each of %s's %d processes is a job of its own; "
                        "leave it out to join them",
                        (*found)->launcher, (*found)->shard.world_size));
  }
  return std::nullopt;
}

// The configuration is stored, printed and compared, so it must not hold the mirror's credentials.
// This moves the full value to `arguments`, and leaves a redacted value in `config`.
void MoveCredentials(Config& config, Arguments& arguments) {
  arguments.mirror = config.Text("logging.mirror");
  if (!IsRemote(arguments.mirror)) return;
  RunConfig hidden;
  hidden.mutable_logging()->set_mirror(HideRemoteSecrets(arguments.mirror));
  config.Merge(hidden);
}

absl::Status CheckOutIsNotData(const Path& out, const Path& data) {
  if (std::error_code absent; out.empty() || !equivalent(out, data, absent))
    return absl::OkStatus();
  return BadInput(
      "--out is the same as --data, whose files are never changed; choose another --out");
}

// Carries the command out once. `start_ms` is when that began.
absl::StatusOr<ExitCode> Attempt(const WorkloadDefinition& workload, CommandLine line,
                                 const std::optional<Placement>& placement, int64_t start_ms,
                                 Journal& journal) {
  auto& [command, arguments] = line;
  if (placement) arguments.nproc = placement->shard.world_size;
  TM_ASSIGN_OR_RETURN(Config config, ResolveConfig(workload, arguments));
  MoveCredentials(config, arguments);
  const Request request = {workload, arguments, config, start_ms};
  if (command.run_once) return command.run_once(request, journal);

  if (arguments.resume && Exists(arguments.out / kConfigFile)) {
    if (const std::optional<ExitCode> code = ExitCodeIfFinished(arguments.out)) {
      journal.Say(absl::StrCat("the run in ", arguments.out.string(), " has finished already"));
      return *code;
    }
  } else if (!arguments.out.empty()) {
    TM_RETURN_IF_ERROR(CheckOutIsNotData(arguments.out, config.Get<RunConfig>().run().data()));
    if (arguments.command != "predict") TM_RETURN_IF_ERROR(CheckHoldsNoRun(arguments.out));
  }
  if (std::atomic<int> failure = 0; placement) {
    return static_cast<ExitCode>(RunRank(command, request, Rank(*placement, failure)));
  }
  const int ranks = command.RunsOnSeveralRanks() ? arguments.nproc : 1;
  const auto main = [&](const Rank& rank) { return RunRank(line.command, request, rank); };
  // To restart a rank, this process must outlive it.
  TM_ASSIGN_OR_RETURN(const int code,
                      Launch(ranks, main, /*always_fork=*/arguments.max_restarts > 0));
  return static_cast<ExitCode>(code);
}

absl::StatusOr<ExitCode> Run(const WorkloadDefinition& workload,
                             const std::vector<std::string>& words) {
  if (const auto spec = qualify::TrialSpecOfThisProcess()) qualify::TrialMain(workload, *spec);
  int64_t start_ms = NowMilliseconds();
  // `bazel run` starts a program in its runfiles folder, but the user's paths are relative to the
  // folder in which the command was typed.
  if (const char* typed_in = std::getenv("BUILD_WORKING_DIRECTORY"))
    std::filesystem::current_path(typed_in);
  if (const std::optional<std::string> help = HelpFor(workload, words)) {
    std::cout << *help;
    return ExitCode::kDone;
  }
  TM_ASSIGN_OR_RETURN(CommandLine line, ParseCommandLine(workload, words));
  auto& [command, arguments] = line;
  Journal journal(&std::cout);
  if (arguments.command == "train") CatchStopSignals();
  TM_ASSIGN_OR_RETURN(const std::optional<Placement> placement,
                      command.RunsOnSeveralRanks() ? Discover(arguments, journal) : std::nullopt);
  if (placement && arguments.max_restarts > 0) {
    return BadInput(
        "--max_restarts is for ranks that this program starts; have %s restart its own, with "
        "--resume",
        placement->launcher);
  }
  for (int restart = 1;; ++restart) {
    absl::StatusOr<ExitCode> result = Attempt(workload, line, placement, start_ms, journal);
    const bool failed = ToExitCode(result) == static_cast<int>(ExitCode::kFailure);
    if (!failed || restart > arguments.max_restarts || CaughtStopSignal() != 0) return result;
    if (!result.ok()) PrintError(result.status());
    journal.Say(absl::StrFormat("the job has failed; restart %d of at most %d", restart,
                                arguments.max_restarts));
    arguments.resume = true;
    start_ms = NowMilliseconds();
  }
}

}  // namespace

int RunProgram(const WorkloadDefinition& workload, int argc, char** argv) {
  const absl::StatusOr<ExitCode> result =
      FailIfOutputFailed(CatchExceptions([&] { return Run(workload, {argv + 1, argv + argc}); }));
  if (!result.ok()) PrintError(result.status());
  return ToExitCode(result);
}

}  // namespace trainmark
