#include "common/train/commands/help.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/base/flags.h"
#include "common/base/spelling.h"
#include "common/base/version.h"
#include "common/train/commands/table.h"
#include "common/train/run/presets.h"

namespace trainmark {
namespace {

std::string PresetsLine(const WorkloadDefinition& workload) {
  return absl::StrCat("presets: ", absl::StrJoin(PresetNames(workload), ", "), "\n");
}

std::string Overview(const WorkloadDefinition& workload) {
  std::string text =
      absl::StrCat("usage: ", workload.name, " [command] [flags] [key=value ...]\n\n");
  for (const CommandSpec& command : CommandsOf(workload)) {
    if (!command.is_variant)
      absl::StrAppendFormat(&text, "  %-9s %s\n", command.name, command.help);
  }
  return absl::StrCat(text, "\n", PresetsLine(workload), "\n'", workload.name,
                      " COMMAND --help' shows a command's flags, and '", workload.name,
                      " config' all keys.\n");
}

// Returns a paragraph about the first of `words` that is close to a command's name, or "".
std::string Correction(std::span<const CommandSpec> commands, std::span<const std::string> words) {
  std::vector<std::string> names;
  for (const CommandSpec& command : commands) names.emplace_back(command.name);
  for (const std::string& word : words) {
    if (const std::optional<std::string> name = NearestWord(word, names); name && word != "help")
      return absl::StrFormat("unknown command '%s'; did you mean '%s'?\n\n", word, *name);
  }
  return "";
}

// `rows` are a command and its variants.
std::string CommandHelp(const WorkloadDefinition& workload, std::span<const CommandSpec> rows) {
  const CommandSpec& command = rows[0];
  std::string_view help;
  std::string examples;
  for (const CommandSpec& row : rows) {
    if (!row.help.empty()) help = row.help;
    if (!row.example.empty())
      absl::StrAppend(&examples, "  ", workload.name, " ", row.name, " ", row.example, "\n");
  }
  std::vector<Flag> flags;
  for (Flag flag : FlagsOf(workload)) {
    if (flag.name == "out" && !command.out_help.empty()) flag.help = command.out_help;
    if (std::ranges::any_of(rows, [&](const CommandSpec& row) { return row.Takes(flag.name); }))
      flags.push_back(flag);
  }
  return absl::StrCat("usage: ", workload.name, " ", command.name, " [flags] [key=value ...]\n\n",
                      help, "\n\n", DescribeFlags(flags),
                      command.Takes("preset") ? "\n" + PresetsLine(workload) : "",
                      examples.empty() ? "" : "\nexample:\n", examples);
}

}  // namespace

std::optional<std::string> HelpFor(const WorkloadDefinition& workload,
                                   std::span<const std::string> words) {
  if (std::ranges::count(words, "--version") > 0)
    return absl::StrCat("trainmark ", VersionAndCommit(), "\n");
  std::vector<std::string> others(words.begin(), words.end());
  const bool has_flag = std::erase(others, "--help") + std::erase(others, "-h") > 0;
  // A flag's value may be spelt like a command, so only operands count if the flags can be parsed.
  const absl::StatusOr<Flags> flags =
      Flags::Parse(FlagsOf(workload), others, /*takes_operands=*/true);
  if (flags.ok()) others = flags->operands();
  if (!has_flag && (!flags.ok() || std::ranges::count(others, "help") == 0)) return std::nullopt;
  const std::vector<CommandSpec> commands = CommandsOf(workload);
  for (const std::string& word : others) {
    std::vector<CommandSpec> rows;
    std::ranges::copy_if(commands, std::back_inserter(rows),
                         [&](const CommandSpec& row) { return row.name == word; });
    if (!rows.empty()) return CommandHelp(workload, rows);
  }
  return Correction(commands, others) + Overview(workload);
}

}  // namespace trainmark
