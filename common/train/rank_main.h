#ifndef TRAINMARK_COMMON_TRAIN_RANK_MAIN_H_
#define TRAINMARK_COMMON_TRAIN_RANK_MAIN_H_

#include "absl/status/statusor.h"
#include "common/distributed/launch.h"
#include "common/train/job.h"
#include "common/train/summary.h"

namespace trainmark {

// One rank's life: it joins the others, carries out the command, and returns the job's exit code.
// The first error of any rank is shown once.
int RunRank(const Request& request, const Rank& rank);

int ToExitCode(const absl::StatusOr<ExitCode>& result);

// Shows an error on standard error.
void Complain(const absl::Status& error);

// Turns success into a failure if standard output could not be written. A run goes on to its end
// without its console, since its results are in its folder.
absl::StatusOr<ExitCode> UnlessOutputFailed(absl::StatusOr<ExitCode> result);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RANK_MAIN_H_
