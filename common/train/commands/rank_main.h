// The main function of one rank, and the conversion of its result to an exit code.

#ifndef TRAINMARK_COMMON_TRAIN_COMMANDS_RANK_MAIN_H_
#define TRAINMARK_COMMON_TRAIN_COMMANDS_RANK_MAIN_H_

#include "absl/status/statusor.h"
#include "common/distributed/launch/launch.h"
#include "common/train/commands/table.h"
#include "common/train/run/job.h"
#include "common/train/run/summary.h"

namespace trainmark {

// Joins the other ranks, runs the command, and returns the job's exit code. The first error on any
// rank is printed once.
int RunRank(const CommandSpec& command, const Request& request, const Rank& rank);

int ToExitCode(const absl::StatusOr<ExitCode>& result);

// Shows an error on standard error.
void PrintError(const absl::Status& error);

// Turns success into a failure if standard output could not be written. This is checked only at the
// end: a run continues without its console, since its results are in the run folder.
absl::StatusOr<ExitCode> FailIfOutputFailed(absl::StatusOr<ExitCode> result);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_COMMANDS_RANK_MAIN_H_
