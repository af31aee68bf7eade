// The commands that every workload's program has. Each is implemented in <name>_command.cc, and
// table.cc lists them with their flags.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_COMMANDS_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_COMMANDS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/exit_code.h"
#include "common/logging/journal.h"
#include "common/train/run/job.h"
#include "common/train/run/request.h"
#include "common/train/run/summary.h"

namespace trainmark {

// These run on each rank.
absl::StatusOr<ExitCode> TrainCommand(Job& job);
absl::StatusOr<ExitCode> EvalCommand(Job& job);
absl::StatusOr<ExitCode> BenchCommand(Job& job);
absl::StatusOr<ExitCode> PrepareCommand(Job& job);
absl::StatusOr<ExitCode> PlanCommand(Job& job);
absl::StatusOr<ExitCode> ProbeCommand(Job& job);
absl::StatusOr<ExitCode> PredictCommand(Job& job);

// These run once, without a device.
absl::StatusOr<ExitCode> CostCommand(const Request& request, Journal& journal);
absl::StatusOr<ExitCode> ExportCommand(const Request& request, Journal& journal);
absl::StatusOr<ExitCode> ConfigCommand(const Request& request, Journal& journal);
absl::StatusOr<ExitCode> DescribeCommand(const Request& request, Journal& journal);

// Prints a JSON line that describes a failure, after the lines that ProbeCommand has printed.
// `hosts` has each rank's host name, or is empty if the ranks never connected.
void RecordProbeFailure(const absl::Status& ending, std::span<const std::string> hosts);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_COMMANDS_H_
