// The operator's program: trainmark <command> [flags]

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "common/base/exceptions.h"
#include "common/base/exit_code.h"
#include "common/base/flags.h"
#include "common/base/spelling.h"
#include "common/base/status.h"
#include "common/base/status_macros.h"
#include "common/base/stop_signals.h"
#include "tools/trainmark/accept/command.h"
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

bool AsksForHelp(std::span<const std::string> words) {
  const auto own = std::ranges::subrange(words.begin(), std::ranges::find(words, "--"));
  return words.empty() || words[0] == "help" || std::ranges::any_of(own, [](const auto& word) {
           return word == "--help" || word == "-h";
         });
}

absl::Status CheckOperands(const Subcommand& command, const Flags& flags) {
  if (command.operands.empty()) return absl::OkStatus();
  const size_t needed = 1 + std::ranges::count(command.operands, ' ');
  const size_t given = flags.operands().size();
  const bool fit = given == needed || (given > needed && command.operands.ends_with("..."));
  if (fit && flags.passthrough_args().empty()) return absl::OkStatus();
  return BadInput("usage: trainmark %s %s [flags]", command.name, command.operands);
}

absl::StatusOr<Exit> Run(std::span<const std::string> words) {
  const Subcommand commands[] = {DoctorCommand(),   CheckCommand(),  AcceptCommand(),
                                 CampaignCommand(), ScoreCommand(),  PackageCommand(),
                                 ReportCommand(),   CompareCommand()};
  if (AsksForHelp(words)) {
    std::cout << "usage: trainmark <command> [flags]\n";
    for (const Subcommand& command : commands) {
      std::cout << "\n"
                << command.name << (command.operands.empty() ? "" : " ") << command.operands << ": "
                << command.help << "\n"
                << DescribeFlags(command.flags);
    }
    return Exit::kSuccess;
  }
  // `bazel run` starts a program in its runfiles, so go back to the user's working folder.
  if (const char* working_folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::filesystem::current_path(working_folder);
  }
  std::vector<std::string> names;
  for (const Subcommand& command : commands) {
    if (names.emplace_back(command.name) != words[0]) continue;
    TM_ASSIGN_OR_RETURN(const Flags flags, Flags::Parse(command.flags, words.subspan(1),
                                                        !command.operands.empty(), command.hint));
    TM_RETURN_IF_ERROR(CheckOperands(command, flags));
    TM_ASSIGN_OR_RETURN(const Installation installation, Installation::OfThisProgram());
    absl::StatusOr<Exit> exit = CatchExceptions([&] { return command.run(installation, flags); });
    if (!exit.status().message().starts_with("[json.exception")) return exit;
    return BadInput("%s holds a record that is not as Trainmark writes it: %s",
                    flags.operands().empty() ? flags.Text("measurements", flags.Text("out"))
                                             : absl::StrJoin(flags.operands(), " or "),
                    exit.status().message());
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
