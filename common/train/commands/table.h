// The table of a workload's commands and flags.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_TABLE_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_TABLE_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/base/flags.h"
#include "common/logging/journal.h"
#include "common/train/context.h"
#include "common/train/definition.h"
#include "common/train/run/job.h"
#include "common/train/run/request.h"

namespace trainmark {

// One row of the table. `flags` and `required` are flag names separated by spaces.
struct CommandSpec {
  std::string_view name;
  std::string_view help;
  std::string flags;  // The flags that the command accepts.
  std::string_view required = {};
  std::string_view example = {};  // The words after the command's name, for its --help.
  // What --out means, if it is not the run folder.
  std::string_view out_help = {};
  // The file ending of what the command writes at --out, if that is not a run folder.
  std::string_view out_ending = {};
  // Whether this row is a variant of the first row with the same name, such as `bench --cost`.
  // Giving any of the variant's required flags selects it.
  bool is_variant = false;
  Purpose purpose = {};

  // Exactly one of these two is set. `run_on_rank` is called on each rank.
  absl::StatusOr<ExitCode> (*run_on_rank)(Job&) = nullptr;
  // `run_once` is called once, without ranks or a device.
  std::function<absl::StatusOr<ExitCode>(const Request&, Journal&)> run_once = {};

  // A command that needs no model runs on one rank, whatever --nproc says.
  bool needs_model = true;
  // Whether the command prints results on standard output. Its log then goes to standard error.
  bool prints_results = false;
  void (*record_failure)(const absl::Status&, std::span<const std::string> hosts) = nullptr;

  bool Takes(std::string_view flag) const;
  bool RunsOnSeveralRanks() const {
    return run_on_rank != nullptr && needs_model && Takes("nproc");
  }
};

// Returns the shared commands, with `train` first, followed by the workload's own. `workload` must
// outlive the result.
std::vector<CommandSpec> CommandsOf(const WorkloadDefinition& workload);
std::vector<Flag> FlagsOf(const WorkloadDefinition& workload);

// Splits a list such as CommandSpec::flags.
std::vector<std::string_view> NamesIn(std::string_view list);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_TABLE_H_
