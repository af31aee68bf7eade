#include "common/train/commands/command_line.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/base/cache_folder.h"
#include "common/base/files.h"
#include "common/base/flags.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/config/keys.h"
#include "common/train/run/run.pb.h"

namespace trainmark {
namespace {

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
    if (!command.Takes(flag) && flag != "cache")
      return BadInput("%s does not take --%s", called, flag);
  }
  for (const std::string_view flag : NamesIn(command.required)) {
    if (flags.Has(flag)) continue;
    return BadInput("%s needs --%s: %s", called, flag,
                    std::ranges::find(known, flag, &Flag::name)->help);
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

absl::StatusOr<Arguments> ArgumentsOf(const CommandSpec& command, const Flags& flags) {
  const std::string preset = flags.Text("preset");
  Arguments arguments = {.command = std::string(command.name),
                         .purpose = command.purpose,
                         .preset = preset.starts_with("~/") ? ParsePath(preset).string() : preset,
                         .data = flags.PathOf("data"),
                         .cache = flags.Has("cache") ? flags.PathOf("cache") : DefaultCacheFolder(),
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

// Any other name for --out becomes a folder, which nobody means by "model.onnx".
absl::Status CheckOutEnding(const CommandSpec& command, const Path& out) {
  constexpr std::string_view kEndingsOfFormats =
      ".bin .ckpt .csv .engine .gguf .gif .gz .h5 .jpg .json .jsonl .keras .mp4 .npy .npz .onnx "
      ".parquet "
      ".pb .pkl .png .pt .pt2 .pth .safetensors .tar .tflite .torchscript .trt .tsv .txt .xlsx "
      ".zip";
  const std::string ending = out.extension();
  if (command.out_ending.empty() || ending == command.out_ending || IsFolder(out) ||
      std::ranges::count(NamesIn(kEndingsOfFormats), absl::AsciiStrToLower(ending)) == 0) {
    return absl::OkStatus();
  }
  return BadInput("--out=%s: %s does not write %s files; name a folder, or a %s file", out.string(),
                  command.name, ending, command.out_ending);
}

// Users of other trainers type --lr=0.1 for what is a configuration key here.
absl::Status CheckNoFlagIsAKey(const WorkloadDefinition& workload, std::span<const Flag> known,
                               std::span<const std::string> words) {
  for (std::string_view word : words) {
    if (!absl::ConsumePrefix(&word, "--")) continue;
    const std::string_view name = word.substr(0, word.find('='));
    if (std::ranges::count(known, name, &Flag::name) > 0) continue;
    for (const auto* config : {RunConfig::descriptor(), workload.config}) {
      const auto meant =
          config != nullptr ? KeysMeantBy(name, *config) : std::vector<std::string>();
      if (meant.empty()) continue;
      return BadInput("unknown flag '--%s'; did you mean %s=VALUE, without dashes?", name,
                      absl::StrJoin(meant, "=VALUE or "));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CommandLine> ParseCommandLine(const WorkloadDefinition& workload,
                                             std::span<const std::string> words) {
  const std::vector<Flag> known = FlagsOf(workload);
  TM_RETURN_IF_ERROR(CheckNoFlagIsAKey(workload, known, words));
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
  TM_RETURN_IF_ERROR(CheckOutEnding(command, arguments.out));
  arguments.overrides = std::move(overrides);
  return CommandLine{std::move(command), std::move(arguments)};
}

}  // namespace trainmark
