#include "common/train/arguments.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/flag.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark {
namespace {

struct CommandForm {
  std::string_view name;
  std::string_view flags;  // Those that it uses.
  std::string_view help;
};

constexpr CommandForm kCommands[] = {
    {"train",
     "preset data cache out seed device nproc max_steps resume weights profile cache_cleared "
     "deadline",
     "(default) train until the target is met or the schedule ends"},
    {"eval", "preset data cache out seed device nproc weights results annotations",
     "score --weights on the validation split"},
    {"bench", "preset data cache out seed device nproc max_steps weights profile inference cost",
     "time training steps, on generated input or on --data"},
    {"prepare", "preset data cache", "check a data set and fill its cache"},
    {"plan", "preset data cache device nproc max_steps weights profile",
     "print what train would log, and why it would not be scored"},
    {"probe", "preset seed device nproc", "print the measurements that `trainmark accept` judges"},
    {"predict", "preset data cache out seed device weights",
     "run --weights on the files in --data"},
    {"export", "preset out weights", "write --weights as one safetensors file, at --out"},
    {"config", "preset data cache out seed device nproc max_steps resume weights profile inference",
     "print the configuration, with a description of each key"}};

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
    {"weights", "PATH", "start from a run folder, or a safetensors or PyTorch file"},
    {"profile", "", "trace a few steps into the run folder, for Perfetto"},
    {"cache_cleared", "", "train: log that the page cache was dropped before this run"},
    {"deadline", "TIME", "train: save and stop before this time, in seconds since 1970"},
    {"inference", "", "bench: time the model alone, for latency and throughput"},
    {"cost", "", "bench: count what a step costs a GPU, on any machine; --nproc ranks share it"},
    {"results", "FILE", "eval: score these detections, with no model, against --annotations"},
    {"annotations", "FILE", "eval: the ground truth for --results"}};

constexpr std::string_view kKeyHint = "; a configuration key is given without dashes, as key=value";

absl::StatusOr<CommandForm> FindCommand(std::string_view word) {
  std::vector<std::string> names;
  for (const CommandForm& command : kCommands) {
    if (names.emplace_back(command.name) == word) return command;
  }
  return BadInput("unknown command '%s'; %s", word, Suggest(word, names));
}

template <typename Number>
absl::StatusOr<Number> ParseNumber(std::string_view flag, std::string_view text, Number least,
                                   Number most = std::numeric_limits<Number>::max()) {
  Number number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= least && number <= most) return number;
  return BadInput("--%s=%s: expected a whole number from %d to %d", flag, text, least, most);
}

absl::Status SetFlag(std::string_view name, std::string_view value, Arguments& arguments) {
  if (name == "preset") arguments.preset = value.starts_with("~/") ? ParsePath(value) : value;
  if (name == "data") arguments.data = ParsePath(value);
  if (name == "cache") arguments.cache = ParsePath(value);
  if (name == "out") arguments.out = ParsePath(value);
  if (name == "weights") arguments.weights = ParsePath(value);
  if (name == "results") arguments.results = ParsePath(value);
  if (name == "annotations") arguments.annotations = ParsePath(value);
  if (name == "resume") arguments.resume = true;
  if (name == "profile") arguments.profile = true;
  if (name == "cache_cleared") arguments.cache_cleared = true;
  if (name == "inference") arguments.inference = true;
  if (name == "cost") arguments.cost = true;
  if (name == "seed") {
    TM_ASSIGN_OR_RETURN(arguments.seed, ParseNumber<uint64_t>(name, value, 0));
  } else if (name == "nproc") {
    TM_ASSIGN_OR_RETURN(arguments.nproc, ParseNumber<int>(name, value, 1, 1 << 16));
    arguments.nproc_given = true;
  } else if (name == "max_steps") {
    TM_ASSIGN_OR_RETURN(arguments.max_steps,
                        ParseNumber<int64_t>(name, value, 1, int64_t{1} << 40));
  } else if (name == "deadline") {
    TM_ASSIGN_OR_RETURN(arguments.deadline, ParseNumber<int64_t>(name, value, 0, int64_t{1} << 40));
  } else if (name == "device") {
    if (value != "auto" && value != "cpu" && value != "cuda") {
      return BadInput("--device=%s: choose from auto, cpu, cuda", value);
    }
    arguments.device = value;
  }
  return absl::OkStatus();
}

absl::Status CheckScoresResults(const Arguments& arguments,
                                std::span<const std::string_view> flags) {
  if (arguments.results.empty() || arguments.annotations.empty()) {
    return BadInput("--results and --annotations go together");
  }
  for (const std::string_view flag : flags) {
    if (flag == "results" || flag == "annotations" || flag == "out") continue;
    return BadInput("eval --results runs no model, so it does not take --%s", flag);
  }
  return absl::OkStatus();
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

}  // namespace

Path ParsePath(std::string_view text) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && text.starts_with("~/")) return Path(home) / text.substr(2);
  return std::filesystem::absolute(text);
}

absl::StatusOr<Arguments> ParseArguments(std::span<const std::string> words) {
  Arguments arguments = {.cache = DefaultCache()};
  std::optional<CommandForm> command;
  std::vector<std::string_view> flags;
  while (!words.empty()) {
    const std::string& word = words.front();
    if (word == "--help" || word == "-h" || word == "help") return Arguments{.help = true};
    if (word.starts_with('-')) {
      TM_ASSIGN_OR_RETURN(const GivenFlag given, TakeFlag(kFlags, words, kKeyHint));
      TM_RETURN_IF_ERROR(SetFlag(given.flag.name, given.value, arguments));
      flags.push_back(given.flag.name);
      continue;
    }
    if (absl::StrContains(word, '=')) {
      arguments.overrides.push_back(word);
    } else if (command) {
      return BadInput("unexpected '%s' after the command %s; see --help", word, command->name);
    } else {
      TM_ASSIGN_OR_RETURN(command, FindCommand(word));
    }
    words = words.subspan(1);
  }

  if (!command) command = kCommands[0];
  arguments.command = command->name;
  const std::set<std::string_view> used = absl::StrSplit(command->flags, ' ');
  for (const std::string_view flag : flags) {
    if (!used.contains(flag)) return BadInput("%s does not take --%s", command->name, flag);
  }
  if (!arguments.results.empty() || !arguments.annotations.empty()) {
    TM_RETURN_IF_ERROR(CheckScoresResults(arguments, flags));
    return arguments;
  }
  const std::set<std::string_view> need_weights = {"eval", "predict", "export"};
  if (need_weights.contains(command->name) && arguments.weights.empty()) {
    return BadInput("%s needs --weights: a run folder, or a safetensors or PyTorch file",
                    command->name);
  }
  if ((command->name == "predict" || command->name == "prepare") && arguments.data.empty()) {
    return BadInput("%s needs --data", command->name);
  }
  for (const std::string_view flag : {"data", "weights", "max_steps", "profile", "inference"}) {
    if (!arguments.cost || std::ranges::count(flags, flag) == 0) continue;
    return BadInput("--cost counts one training step on generated input, so it takes no --%s",
                    flag);
  }
  if (arguments.nproc > 256 && !arguments.cost) {
    return BadInput("--nproc=%d: expected a whole number from 1 to 256", arguments.nproc);
  }
  if (arguments.inference && arguments.profile) return BadInput("--inference takes no --profile");
  if (arguments.resume && arguments.out.empty())
    return BadInput("--resume needs --out, the run's folder");
  return arguments;
}

std::string Usage(std::string_view program, std::span<const std::string> presets) {
  std::string text = absl::StrCat("usage: ", program, " [command] [flags] [key=value ...]\n\n");
  for (const CommandForm& command : kCommands) {
    absl::StrAppendFormat(&text, "  %-9s%s\n", command.name, command.help);
  }
  return absl::StrCat(text, "\n", DescribeFlags(kFlags),
                      "\npresets: ", absl::StrJoin(presets, ", "), "\n");
}

}  // namespace trainmark
