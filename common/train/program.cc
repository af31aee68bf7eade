#include "common/train/program.h"

#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/exceptions.h"
#include "common/base/machine.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/device/device.h"
#include "common/distributed/communicator.h"
#include "common/distributed/launch.h"
#include "common/logging/journal.h"
#include "common/train/arguments.h"
#include "common/train/commands.h"
#include "common/train/connect.h"
#include "common/train/job.h"
#include "common/train/presets.h"
#include "common/train/resolve.h"
#include "common/train/run.pb.h"
#include "common/train/run_folder.h"
#include "common/train/summary.h"

namespace trainmark {
namespace {

int ToInt(const absl::StatusOr<ExitCode>& result) {
  return static_cast<int>(
      result.value_or(IsBadInput(result.status()) ? ExitCode::kBadInput : ExitCode::kFailure));
}

void Complain(const absl::Status& error) {
  std::cerr << absl::StrCat("error: ", error.message(), "\n");
}

int RunRank(const Request& request, const Rank& rank) {
  static const std::map<std::string, absl::StatusOr<ExitCode> (*)(Job&)> commands = {
      {"train", TrainCommand},
      {"eval", EvalCommand},
      {"bench", BenchCommand},
      {"prepare", PrepareCommand},
      {"predict", PredictCommand}};
  const std::string& command = request.arguments.command;
  // Predictions have standard output to themselves.
  std::ostream& console = command == "predict" ? std::cerr : std::cout;
  Journal journal(rank.shard().rank == 0 ? &console : nullptr);
  // It stays connected until a failure has been claimed, so that no other rank fails first for
  // want of this one.
  std::unique_ptr<Communicator> communicator;
  const absl::StatusOr<ExitCode> result = CatchExceptions([&]() -> absl::StatusOr<ExitCode> {
    const DistributedConfig distributed = request.config.Get<RunConfig>().distributed();
    const GpuSharing sharing = distributed.backend() == DistributedConfig::gloo
                                   ? GpuSharing::kAllowed
                                   : GpuSharing::kOneEach;
    TM_ASSIGN_OR_RETURN(const torch::Device device,
                        SelectDevice(request.arguments.device, rank.shard(), sharing));
    TM_ASSIGN_OR_RETURN(communicator, Connect(rank, device, distributed));
    Job job(request, device, *communicator, journal);
    return commands.at(command)(job);
  });
  if (!result.ok()) {
    journal.Record(absl::StrCat("error: ", result.status().message()));
    const bool name_rank = rank.shard().world_size > 1 && !IsBadInput(result.status());
    if (rank.ClaimFailure(ToInt(result))) {
      Complain(name_rank ? At(absl::StrCat("rank ", rank.shard().rank), result.status())
                         : result.status());
    }
  }
  return ToInt(result);
}

absl::StatusOr<ExitCode> Run(const WorkloadDefinition& workload,
                             const std::vector<std::string>& words) {
  const int64_t start_ms = NowMilliseconds();
  // `bazel run` starts a program in a folder of its own.
  if (const char* typed_in = std::getenv("BUILD_WORKING_DIRECTORY"))
    std::filesystem::current_path(typed_in);
  TM_ASSIGN_OR_RETURN(const Arguments arguments, ParseArguments(words));
  if (arguments.help) {
    std::cout << Usage(workload.name, PresetNames(workload));
    return ExitCode::kDone;
  }
  Journal journal(&std::cout);
  TM_ASSIGN_OR_RETURN(const Config config, ResolveConfig(workload, arguments));
  if (arguments.command == "export") return ExportCommand(arguments, journal);
  if (arguments.command == "config") {
    std::cout << config.ToDescribedText();
    return ExitCode::kDone;
  }
  if (arguments.resume && Exists(arguments.out / kConfigFile)) {
    if (const std::optional<ExitCode> code = ExitCodeIfFinished(arguments.out)) {
      journal.Say(absl::StrCat("the run in ", arguments.out.string(), " has finished already"));
      return *code;
    }
  } else if (!arguments.out.empty() && arguments.command != "predict") {
    TM_RETURN_IF_ERROR(CheckHoldsNoRun(arguments.out));
  }
  const Request request = {workload, arguments, config, start_ms};
  TM_ASSIGN_OR_RETURN(const int code, Launch(arguments.nproc, [&](const Rank& rank) {
                        return RunRank(request, rank);
                      }));
  return static_cast<ExitCode>(code);
}

}  // namespace

int RunProgram(const WorkloadDefinition& workload, int argc, char** argv) {
  const absl::StatusOr<ExitCode> result =
      CatchExceptions([&] { return Run(workload, {argv + 1, argv + argc}); });
  if (!result.ok()) Complain(result.status());
  return ToInt(result);
}

}  // namespace trainmark
