// The operator's program: trainmark <command> [flags], or trainmark <workload> [its arguments]

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/exceptions.h"
#include "common/base/exit_code.h"
#include "common/base/flags.h"
#include "common/base/process.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "common/base/version.h"
#include "tools/trainmark/accept/command.h"
#include "tools/trainmark/cache/command.h"
#include "tools/trainmark/campaign/command.h"
#include "tools/trainmark/check/command.h"
#include "tools/trainmark/doctor/command.h"
#include "tools/trainmark/installation.h"
#include "tools/trainmark/page/command.h"
#include "tools/trainmark/results/command.h"
#include "tools/trainmark/subcommand.h"
#include "tools/trainmark/submission/command.h"

namespace trainmark::cli {
namespace {

// The words after "--" are for another program.
bool HasOwnWord(std::span<const std::string> words, std::string_view word) {
  const auto dashes = std::ranges::find(words, "--");
  return std::find(words.begin(), dashes, word) != dashes;
}

std::string Overview(std::span<const Subcommand> commands, const Installation& installation) {
  std::string text =
      "usage: trainmark <command> [flags]\n"
      "       trainmark <workload> [command] [flags] [key=value ...]\n\n";
  for (const Subcommand& command : commands)
    absl::StrAppendFormat(&text, "  %-9s %s\n", command.name, command.help);
  text += "\nworkloads:";
  for (const WorkloadProgram& workload : installation.workloads())
    absl::StrAppend(&text, " ", workload.description.name);
  return text + "\n\nAdd --help to a command or a workload to see more.\n";
}

std::string HelpOf(const Subcommand& command) {
  return absl::StrCat("usage: trainmark ", command.name, command.operands.empty() ? "" : " ",
                      command.operands, " [flags]\n\n", command.help, "\n\n",
                      DescribeFlags(command.flags), "\nexample:\n  trainmark ", command.name, " ",
                      command.example, "\n");
}

absl::Status CheckOperands(const Subcommand& command, const Flags& flags) {
  if (command.operands.empty()) return absl::OkStatus();
  const size_t needed =
      1 + std::ranges::count(command.operands, ' ') - std::ranges::count(command.operands, '[');
  const size_t given = flags.operands().size();
  const bool fit =
      given == needed || (given > needed && absl::StrContains(command.operands, "..."));
  if (fit && flags.passthrough_args().empty()) return absl::OkStatus();
  return BadInput("usage: trainmark %s %s [flags]", command.name, command.operands);
}

absl::StatusOr<Exit> RunCommand(const Subcommand& command, const Installation& installation,
                                std::span<const std::string> words) {
  std::vector<Flag> known(command.flags.begin(), command.flags.end());
  if (std::ranges::count(known, kCacheFlag.name, &Flag::name) == 0) known.push_back(kCacheFlag);
  TM_ASSIGN_OR_RETURN(const Flags flags,
                      Flags::Parse(known, words, !command.operands.empty(), command.hint));
  TM_RETURN_IF_ERROR(CheckOperands(command, flags));
  absl::StatusOr<Exit> exit = CatchExceptions([&] { return command.run(installation, flags); });
  if (!exit.status().message().starts_with("[json.exception")) return exit;
  return BadInput("%s holds a record that is not as Trainmark writes it: %s",
                  flags.operands().empty() ? flags.Text("measurements", flags.Text("out"))
                                           : absl::StrJoin(flags.operands(), " or "),
                  exit.status().message());
}

Exit Print(std::string_view text) {
  std::cout << text;
  return Exit::kSuccess;
}

absl::StatusOr<Exit> Run(std::vector<std::string> words) {
  if (HasOwnWord(words, "--version"))
    return Print(absl::StrCat("trainmark ", VersionAndCommit(), "\n"));
  const Subcommand commands[] = {DoctorCommand(),   CheckCommand(),   AcceptCommand(),
                                 CampaignCommand(), ScoreCommand(),   PackageCommand(),
                                 ReportCommand(),   CompareCommand(), CacheCommand()};
  TM_ASSIGN_OR_RETURN(const Installation installation, Installation::OfThisProgram());
  // A wrapper script may put --cache before the command.
  if (words.size() > 2 && words[0] == "--cache") {
    words[1] = "--cache=" + words[1];
    words.erase(words.begin());
  }
  if (words.size() > 1 && words[0].starts_with("--cache=")) std::swap(words[0], words[1]);
  if (words.size() > 1 && words[0] == "help") {
    std::erase_if(words,
                  [](const std::string& word) { return word == "help" || word.starts_with('-'); });
    words.emplace_back("--help");
  }
  if (words.empty() || words[0] == "help" || words[0] == "--help" || words[0] == "-h")
    return Print(Overview(commands, installation));
  // `bazel run` starts a program in its runfiles, so go back to the user's working folder.
  if (const char* working_folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::filesystem::current_path(working_folder);
  }
  const std::vector<std::string> rest(words.begin() + 1, words.end());
  std::vector<std::string> names;
  for (const Subcommand& command : commands) {
    if (names.emplace_back(command.name) != words[0]) continue;
    if (HasOwnWord(rest, "--help") || HasOwnWord(rest, "-h")) return Print(HelpOf(command));
    return RunCommand(command, installation, rest);
  }
  for (const WorkloadProgram& workload : installation.workloads()) {
    if (names.emplace_back(workload.description.name) == words[0])
      return ExecProgram(Command{{workload.program}}.With(rest));
  }
  return BadInput("unknown command '%s'; %s", words[0], Suggest(words[0], names));
}

}  // namespace
}  // namespace trainmark::cli

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  auto exit = trainmark::CatchExceptions([&] { return trainmark::cli::Run(words); });
  if (exit.ok() && *exit == trainmark::cli::Exit::kSuccess) {
    if (absl::Status printed = trainmark::CheckStandardOutput(); !printed.ok()) exit = printed;
  }
  if (exit.ok()) return static_cast<int>(*exit);
  if (trainmark::IsInterruption(exit.status())) {
    std::cerr << exit.status().message() << "\n";
    return static_cast<int>(trainmark::ExitCode::kInterrupted);
  }
  std::cerr << "error: " << exit.status().message() << "\n";
  return trainmark::IsBadInput(exit.status()) ? 2 : 1;
}
