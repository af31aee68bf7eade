#include "common/train/commands/table.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/logging/journal.h"
#include "common/train/commands/commands.h"
#include "common/train/definition.h"
#include "common/train/run/presets.h"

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
    {"cache_cleared", "", "train: log that the page cache was dropped before this run"},
    {"deadline", "TIME", "train: save and stop before this time, in seconds since 1970"},
    {"max_restarts", "N", "train: after a failure, resume the run in --out up to N times"},
    {"inference", "", "bench: time the model alone, for latency and throughput"},
    {"cost", "", "bench: count what a step costs a GPU, on any machine; --nproc ranks share it"}};

std::vector<CommandSpec> SharedCommands() {
  const std::string of_runs = "preset data cache out seed device nproc weights";
  return {
      {.name = "train",
       .help = "(default) train until the target is met or the schedule ends",
       .flags = of_runs + " max_steps resume profile cache_cleared deadline max_restarts",
       .purpose = {.computes_gradients = true, .produces_weights = true},
       .run_on_rank = TrainCommand},
      {.name = "eval",
       .help = "evaluate --weights on the validation split",
       .flags = of_runs,
       .required = "weights",
       .run_on_rank = EvalCommand},
      {.name = "bench",
       .help = "time training steps, on generated input or on --data",
       .flags = of_runs + " max_steps profile",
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
       .is_variant = true,
       .purpose = {.computes_gradients = true, .only_measures = true},
       .run_once = CostCommand},
      {.name = "prepare",
       .help = "check a data set and fill its cache",
       .flags = "preset data cache",
       .required = "data",
       .run_on_rank = PrepareCommand,
       .needs_model = false},
      {.name = "plan",
       .help = "print what train would log, the memory it needs, and why it would not be eligible",
       .flags = "preset data cache device nproc max_steps weights profile",
       .purpose = {.computes_gradients = true, .produces_weights = true},
       .run_on_rank = PlanCommand,
       .needs_model = false,
       .prints_results = true},
      {.name = "probe",
       .help = "print the measurements that `trainmark accept` judges",
       .flags = "preset out seed device nproc",
       .purpose = {.computes_gradients = true, .only_measures = true},
       .run_on_rank = ProbeCommand,
       .prints_results = true,
       .record_failure = RecordProbeFailure},
      {.name = "predict",
       .help = "run --weights on the files in --data",
       .flags = "preset data cache out seed device weights",
       .required = "weights data",
       .run_on_rank = PredictCommand,
       .prints_results = true},
      {.name = "export",
       .help = "write --weights for other programs, as safetensors at --out",
       .flags = "preset out weights",
       .required = "weights",
       .run_once = ExportCommand},
      {.name = "config",
       .help = "print the configuration, with a description of each key",
       .flags = of_runs + " max_steps resume profile inference",
       .run_once = ConfigCommand},
      {.name = "describe",
       .help = "print the workload's presets and benchmarks as JSON",
       .run_once = DescribeCommand}};
}

std::vector<std::string_view> NamesIn(std::string_view list) {
  return absl::StrSplit(list, ' ', absl::SkipEmpty());
}

absl::StatusOr<CommandSpec> ChooseCommand(const std::vector<CommandSpec>& commands,
                                          std::string_view name, const Flags& flags) {
  const auto is_given = [&](std::string_view flag) { return flags.Has(flag); };
  std::optional<CommandSpec> chosen;
  std::vector<std::string> names;
  for (const CommandSpec& command : commands) {
    if (!command.is_variant) names.emplace_back(command.name);
    if (command.name != name) continue;
    if (!command.is_variant || std::ranges::any_of(NamesIn(command.required), is_given))
      chosen = command;
  }
  if (!chosen) return BadInput("unknown command '%s'; %s", name, Suggest(name, names));
  return *chosen;
}

absl::Status CheckFlagsFit(const CommandSpec& command, const Flags& flags,
                           std::span<const Flag> known) {
  std::string called(command.name);
  for (const std::string_view flag : NamesIn(command.is_variant ? command.required : "")) {
    if (flags.Has(flag) && called == command.name) absl::StrAppend(&called, " --", flag);
  }
  for (const auto& [flag, value] : flags.values()) {
    if (!command.Takes(flag)) return BadInput("%s does not take --%s", called, flag);
  }
  for (const std::string_view flag : NamesIn(command.required)) {
    if (flags.Has(flag)) continue;
    const std::string_view help = std::ranges::find(known, flag, &Flag::name)->help;
    return BadInput("%s needs --%s: %s", called, flag,
                    absl::StripPrefix(help, absl::StrCat(command.name, ": ")));
  }
  for (const char* flag : {"resume", "max_restarts"}) {
    if (flags.Has(flag) && !flags.Has("out"))
      return BadInput("--%s needs --out, the run's folder", flag);
  }
  return absl::OkStatus();
}

template <typename Number>
absl::StatusOr<std::optional<Number>> NumberOf(const Flags& flags, std::string_view name,
                                               Number least, Number most) {
  if (!flags.Has(name)) return std::nullopt;
  Number number = 0;
  if (absl::SimpleAtoi(flags.Text(name), &number) && number >= least && number <= most)
    return number;
  return BadInput("--%s=%s: expected a whole number from %d to %d", name, flags.Text(name), least,
                  most);
}

Path DefaultCache() {
  const auto folder = [](const char* variable) {
    const char* value = std::getenv(variable);
    return Path(value == nullptr ? "" : value);
  };
  if (!folder("TRAINMARK_CACHE").empty()) return folder("TRAINMARK_CACHE") / "data";
  if (!folder("XDG_CACHE_HOME").empty()) return folder("XDG_CACHE_HOME") / "trainmark/data";
  return folder("HOME").empty() ? "" : folder("HOME") / ".cache/trainmark/data";
}

absl::StatusOr<Arguments> ArgumentsOf(const CommandSpec& command, const Flags& flags) {
  const std::string preset = flags.Text("preset");
  Arguments arguments = {.command = std::string(command.name),
                         .purpose = command.purpose,
                         .preset = preset.starts_with("~/") ? ParsePath(preset).string() : preset,
                         .data = flags.PathOf("data"),
                         .cache = flags.Has("cache") ? flags.PathOf("cache") : DefaultCache(),
                         .out = flags.PathOf("out"),
                         .weights = flags.PathOf("weights"),
                         .device = flags.Text("device", "auto"),
                         .resume = flags.Has("resume"),
                         .profile = flags.Has("profile"),
                         .cache_cleared = flags.Has("cache_cleared"),
                         .flags = flags};
  constexpr int64_t kLargest = int64_t{1} << 40;
  TM_ASSIGN_OR_RETURN(arguments.seed, NumberOf<uint64_t>(flags, "seed", 0, UINT64_MAX));
  TM_ASSIGN_OR_RETURN(arguments.max_steps, NumberOf<int64_t>(flags, "max_steps", 1, kLargest));
  TM_ASSIGN_OR_RETURN(arguments.deadline, NumberOf<int64_t>(flags, "deadline", 0, kLargest));
  // A command that starts no processes only calculates with --nproc, so it may name a whole
  // cluster.
  TM_ASSIGN_OR_RETURN(const std::optional<int> nproc,
                      NumberOf(flags, "nproc", 1, command.RunsOnSeveralRanks() ? 256 : 1 << 16));
  arguments.nproc = nproc.value_or(1);
  TM_ASSIGN_OR_RETURN(const std::optional<int> restarts, NumberOf(flags, "max_restarts", 0, 1000));
  arguments.max_restarts = restarts.value_or(0);
  return arguments;
}

}  // namespace

bool CommandSpec::Takes(std::string_view flag) const {
  return std::ranges::count(NamesIn(flags), flag) > 0;
}

std::vector<CommandSpec> CommandsOf(const WorkloadDefinition& workload) {
  std::vector<CommandSpec> commands = SharedCommands();
  for (const ExtraCommand& extra : workload.commands) {
    CommandSpec command = {
        .name = extra.name,
        .help = extra.help,
        .required = extra.required,
        .is_variant = std::ranges::count(commands, extra.name, &CommandSpec::name) > 0};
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

bool AsksForHelp(const WorkloadDefinition& workload, std::span<const std::string> words) {
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) return true;
  const absl::StatusOr<Flags> flags =
      Flags::Parse(FlagsOf(workload), words, /*takes_operands=*/true);
  return flags.ok() && std::ranges::count(flags->operands(), "help") > 0;
}

absl::StatusOr<CommandLine> ParseCommandLine(const WorkloadDefinition& workload,
                                             std::span<const std::string> words) {
  const std::vector<Flag> known = FlagsOf(workload);
  TM_ASSIGN_OR_RETURN(const Flags flags,
                      Flags::Parse(known, words, /*takes_operands=*/true,
                                   "; a configuration key is given without dashes, as key=value"));
  if (!flags.passthrough_args().empty()) return BadInput("unexpected '--'; see --help");
  std::vector<std::string> overrides, names;
  std::ranges::partition_copy(flags.operands(), std::back_inserter(overrides),
                              std::back_inserter(names),
                              [](const std::string& word) { return absl::StrContains(word, '='); });
  TM_ASSIGN_OR_RETURN(
      CommandSpec command,
      ChooseCommand(CommandsOf(workload), names.empty() ? "train" : names[0], flags));
  if (names.size() > 1)
    return BadInput("unexpected '%s' after the command %s; see --help", names[1], names[0]);
  TM_RETURN_IF_ERROR(CheckFlagsFit(command, flags, known));
  TM_ASSIGN_OR_RETURN(Arguments arguments, ArgumentsOf(command, flags));
  arguments.overrides = std::move(overrides);
  return CommandLine{std::move(command), std::move(arguments)};
}

std::string Usage(const WorkloadDefinition& workload) {
  std::string text =
      absl::StrCat("usage: ", workload.name, " [command] [flags] [key=value ...]\n\n");
  for (const CommandSpec& command : CommandsOf(workload)) {
    if (!command.is_variant)
      absl::StrAppendFormat(&text, "  %-9s %s\n", command.name, command.help);
  }
  return absl::StrCat(text, "\n", DescribeFlags(FlagsOf(workload)),
                      "\npresets: ", absl::StrJoin(PresetNames(workload), ", "), "\n");
}

}  // namespace trainmark
