#include "common/train/program.h"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <set>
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
#include "common/distributed/discovery.h"
#include "common/distributed/launch.h"
#include "common/logging/journal.h"
#include "common/logging/mirror.h"
#include "common/train/arguments.h"
#include "common/train/commands.h"
#include "common/train/job.h"
#include "common/train/presets.h"
#include "common/train/qualify/trial.h"
#include "common/train/qualify/trial_process.h"
#include "common/train/rank_main.h"
#include "common/train/resolve.h"
#include "common/train/run.pb.h"
#include "common/train/run_folder.h"
#include "common/train/summary.h"

namespace trainmark {
namespace {

// Where another launcher has put this process. --nproc makes it a job of its own all the same.
absl::StatusOr<std::optional<Placement>> Discover(const Arguments& arguments, Journal& journal) {
  const std::set<std::string> on_several_ranks = {"train", "eval", "bench", "probe"};
  if (!on_several_ranks.contains(arguments.command) || !arguments.results.empty() || arguments.cost)
    return std::nullopt;
  absl::StatusOr<std::optional<Placement>> found = DiscoverPlacement(EnvironmentVariables());
  if (!arguments.nproc_given) return found;
  if (found.ok() && *found) {
    journal.Say(
        absl::StrFormat("warning: with --nproc each of %s's %d processes is a job of its own; "
                        "leave it out to join them",
                        (*found)->launcher, (*found)->shard.world_size));
  }
  return std::nullopt;
}

// The configuration is stored, printed and compared, so the mirror's credentials leave it here.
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

absl::StatusOr<ExitCode> Run(const WorkloadDefinition& workload,
                             const std::vector<std::string>& words) {
  if (const auto orders = qualify::OrdersForThisProcess())
    qualify::CarryOutTrial(workload, *orders);
  const int64_t start_ms = NowMilliseconds();
  // `bazel run` starts a program in a folder of its own.
  if (const char* typed_in = std::getenv("BUILD_WORKING_DIRECTORY"))
    std::filesystem::current_path(typed_in);
  TM_ASSIGN_OR_RETURN(Arguments arguments, ParseArguments(words));
  if (arguments.help) {
    std::cout << Usage(workload.name, PresetNames(workload));
    return ExitCode::kDone;
  }
  Journal journal(&std::cout);
  if (arguments.command == "train") CatchStopSignals();
  TM_ASSIGN_OR_RETURN(const std::optional<Placement> placement, Discover(arguments, journal));
  if (placement) arguments.nproc = placement->shard.world_size;
  TM_ASSIGN_OR_RETURN(Config config, ResolveConfig(workload, arguments));
  if (arguments.command == "export")
    return ExportCommand(arguments, journal, workload.weights_entry);
  MoveCredentials(config, arguments);
  if (arguments.command == "config") {
    std::cout << config.ToDescribedText();
    return ExitCode::kDone;
  }
  if (arguments.resume && Exists(arguments.out / kConfigFile)) {
    if (const std::optional<ExitCode> code = ExitCodeIfFinished(arguments.out)) {
      journal.Say(absl::StrCat("the run in ", arguments.out.string(), " has finished already"));
      return *code;
    }
  } else if (!arguments.out.empty()) {
    TM_RETURN_IF_ERROR(CheckOutIsNotData(arguments.out, config.Get<RunConfig>().run().data()));
    if (arguments.command != "predict") TM_RETURN_IF_ERROR(CheckHoldsNoRun(arguments.out));
  }
  const Request request = {workload, arguments, config, start_ms};
  if (!arguments.results.empty()) return ResultsCommand(request, journal);
  if (arguments.cost) return CostCommand(request, journal);
  if (std::atomic<int> failure = 0; placement) {
    return static_cast<ExitCode>(RunRank(request, Rank(*placement, failure)));
  }
  const int ranks = arguments.command == "plan" ? 1 : arguments.nproc;
  TM_ASSIGN_OR_RETURN(const int code,
                      Launch(ranks, [&](const Rank& rank) { return RunRank(request, rank); }));
  return static_cast<ExitCode>(code);
}

}  // namespace

int RunProgram(const WorkloadDefinition& workload, int argc, char** argv) {
  const absl::StatusOr<ExitCode> result =
      UnlessOutputFailed(CatchExceptions([&] { return Run(workload, {argv + 1, argv + argc}); }));
  if (!result.ok()) Complain(result.status());
  return ToExitCode(result);
}

}  // namespace trainmark
