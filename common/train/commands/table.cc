#include "common/train/commands/table.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/status_macros.h"
#include "common/logging/journal.h"
#include "common/train/commands/commands.h"
#include "common/train/definition.h"

namespace trainmark {
namespace {

constexpr Flag kFlags[] = {
    {"preset", "NAME|FILE", "the configuration to start from (default: tiny)"},
    {"data", "DIR", "the data set, whose files are never changed"},
    {"cache", "DIR", "prepared data (default: in the user's cache folder)"},
    {"out", "DIR", "the run folder (default: a new one under runs/)"},
    {"seed", "N", "default: drawn from the system, and logged"},
    {"device", "auto|cpu|cuda", "default: auto, a GPU if there is one"},
    {"nproc", "N", "start N ranks here; those of torchrun, srun or mpirun are discovered"},
    {"max_steps", "N", "stop after step N, evaluate and save; the schedule stays as it is"},
    {"resume", "", "continue the run in --out from its newest good checkpoint"},
    {"weights", "PATH", "a run folder, a Hugging Face folder, or a safetensors or PyTorch file"},
    {"profile", "", "trace a few steps into the run folder, for Perfetto"},
    {"cache_cleared", "", "log that the page cache was dropped before this run"},
    {"deadline", "TIME", "save and stop before this time, in seconds since 1970"},
    {"max_restarts", "N", "after a failure, resume the run in --out up to N times"},
    {"inference", "", "time the model alone, for latency and throughput"},
    {"cost", "", "count what a step costs a GPU, on any machine; --nproc ranks share it"}};

constexpr char kRunFlags[] = "preset data cache out seed device nproc weights";

// The commands that write a run folder.
std::vector<CommandSpec> RunCommands() {
  const std::string of_runs = kRunFlags;
  return {{.name = "train",
           .help = "(default) train until the target is met or the schedule ends",
           .flags = of_runs + " max_steps resume profile cache_cleared deadline max_restarts",
           .example = "--preset=tiny --out=runs/first schedule.peak_learning_rate=0.01",
           .purpose = {.computes_gradients = true, .produces_weights = true},
           .run_on_rank = TrainCommand},
          {.name = "eval",
           .help = "evaluate --weights on the validation split",
           .flags = of_runs,
           .required = "weights",
           .example = "--weights=runs/first",
           .run_on_rank = EvalCommand},
          {.name = "bench",
           .help = "time training steps, on generated input or on --data",
           .flags = of_runs + " max_steps profile",
           .example = "--preset=tiny bench.steps=100",
           .purpose = {.computes_gradients = true, .only_measures = true},
           .run_on_rank = BenchCommand},
          {.name = "bench",
           .flags = of_runs + " max_steps inference",
           .required = "inference",
           .is_variant = true,
           .purpose = {.only_measures = true},
           .run_on_rank = BenchCommand},
          {.name = "bench",
           .flags = "preset cache out seed device nproc cost",
           .required = "cost",
           .example = "--cost --nproc=8",
           .is_variant = true,
           .purpose = {.computes_gradients = true, .only_measures = true},
           .run_once = CostCommand}};
}

std::vector<CommandSpec> OtherCommands() {
  return {
      {.name = "prepare",
       .help = "check a data set and fill its cache",
       .flags = "preset data cache",
       .required = "data",
       .example = "--data=my-data",
       .run_on_rank = PrepareCommand,
       .needs_model = false},
      {.name = "plan",
       .help = "print what train would log, the memory it needs, and why it would not be eligible",
       .flags = "preset data cache device nproc max_steps weights profile",
       .example = "--preset=tiny --nproc=8",
       .purpose = {.computes_gradients = true, .produces_weights = true},
       .run_on_rank = PlanCommand,
       .needs_model = false,
       .prints_results = true},
      {.name = "probe",
       .help = "print the measurements that `trainmark accept` judges",
       .flags = "preset cache out seed device nproc",
       .example = "--nproc=2 probe.seconds=1",
       .out_help = "where a burn-in times its checkpoints",
       .purpose = {.computes_gradients = true, .only_measures = true},
       .run_on_rank = ProbeCommand,
       .prints_results = true,
       .record_failure = RecordProbeFailure},
      {.name = "predict",
       .help = "run --weights on the files in --data",
       .flags = "preset data cache out seed device weights",
       .required = "weights data",
       .example = "--weights=runs/first --data=new-data --out=results.jsonl",
       .out_help = "also write the results to this .jsonl file, or into this folder",
       .out_ending = ".jsonl",
       .run_on_rank = PredictCommand,
       .prints_results = true},
      {.name = "export",
       .help = "write --weights for other programs, as safetensors at --out",
       .flags = "preset out weights",
       .required = "weights",
       .example = "--weights=runs/first --out=exported",
       .out_help = "a folder (default: the current one), or a .safetensors file",
       .out_ending = ".safetensors",
       .run_once = ExportCommand},
      {.name = "config",
       .help = "print the configuration, with a description of each key",
       .flags = absl::StrCat(kRunFlags, " max_steps resume profile inference"),
       .example = "--preset=tiny > mine.textproto",
       .run_once = ConfigCommand},
      {.name = "describe",
       .help = "print the workload's presets, keys and benchmarks as JSON",
       .example = "> description.json",
       .run_once = DescribeCommand}};
}

}  // namespace

std::vector<std::string_view> NamesIn(std::string_view list) {
  return absl::StrSplit(list, ' ', absl::SkipEmpty());
}

bool CommandSpec::Takes(std::string_view flag) const {
  return std::ranges::count(NamesIn(flags), flag) > 0;
}

std::vector<CommandSpec> CommandsOf(const WorkloadDefinition& workload) {
  std::vector<CommandSpec> commands = RunCommands();
  std::ranges::move(OtherCommands(), std::back_inserter(commands));
  for (const ExtraCommand& extra : workload.commands) {
    const auto shared = std::ranges::find(commands, extra.name, &CommandSpec::name);
    const bool is_variant = shared != commands.end();
    CommandSpec command = {.name = extra.name,
                           .help = extra.help,
                           .required = extra.required,
                           .example = extra.example,
                           .out_ending = is_variant ? shared->out_ending : "",
                           .is_variant = is_variant};
    for (const Flag& flag : extra.flags) absl::StrAppend(&command.flags, flag.name, " ");
    command.run_once = [&extra](const Request& request,
                                Journal& journal) -> absl::StatusOr<ExitCode> {
      TM_RETURN_IF_ERROR(extra.run(request.config, request.arguments.flags, journal));
      return ExitCode::kDone;
    };
    commands.push_back(std::move(command));
  }
  return commands;
}

std::vector<Flag> FlagsOf(const WorkloadDefinition& workload) {
  std::vector<Flag> flags(std::begin(kFlags), std::end(kFlags));
  for (const ExtraCommand& extra : workload.commands) {
    for (const Flag& flag : extra.flags) {
      if (std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

}  // namespace trainmark
