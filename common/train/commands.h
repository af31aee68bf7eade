// The commands of every workload's program. Those that take a Job run on each rank.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/logging/journal.h"
#include "common/train/arguments.h"
#include "common/train/job.h"
#include "common/train/summary.h"

namespace trainmark {

absl::StatusOr<ExitCode> TrainCommand(Job& job);
absl::StatusOr<ExitCode> EvalCommand(Job& job);
absl::StatusOr<ExitCode> BenchCommand(Job& job);
absl::StatusOr<ExitCode> PrepareCommand(Job& job);
absl::StatusOr<ExitCode> PlanCommand(Job& job);
absl::StatusOr<ExitCode> ProbeCommand(Job& job);
absl::StatusOr<ExitCode> PredictCommand(Job& job);
absl::StatusOr<ExitCode> CostCommand(const Request& request, Journal& journal);
absl::StatusOr<ExitCode> ResultsCommand(const Request& request, Journal& journal);
absl::StatusOr<ExitCode> ExportCommand(const Arguments& arguments, Journal& journal,
                                       std::string_view weights_entry = {});

// Adds to what ProbeCommand has printed. `hosts` is by rank, or empty if the ranks never met.
void RecordProbeFailure(const absl::Status& ending, std::span<const std::string> hosts);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_H_
