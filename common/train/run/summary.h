// Writes and reads summary.json, which tells people and programs how a run ended.

#ifndef TRAINMARK_COMMON_TRAIN_RUN_SUMMARY_H_
#define TRAINMARK_COMMON_TRAIN_RUN_SUMMARY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/base/exit_code.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/train/run/job.h"

namespace trainmark {

// The results of a command. The other fields of summary.json come from the Job. Values that were
// not measured are written as null.
struct Summary {
  absl::Status error;
  bool target_missed = false;
  bool interrupted = false;
  int64_t steps = 0;
  int64_t samples = 0;
  double seconds = 0;
  // How many of the `samples` were processed within `seconds`. A resumed run times only a part.
  int64_t timed_samples = 0;
  Metrics metrics = {};
  int64_t eval_samples = 0;
  // The reasons why the run is not eligible. They are stored under the key "unscored_because".
  std::vector<std::string> ineligible_because;
  Json details = Json::object();  // More fields, specific to the command.
};

// Writes summary.json on rank 0. If the summary has an error, that error ends the job and is
// returned. Otherwise the call is collective, and returns the exit code. It runs `last` before any
// rank can exit, because a launcher may kill the other ranks when one exits.
absl::StatusOr<ExitCode> FinishRun(
    Job& job, Summary summary, absl::FunctionRef<void()> last = [] {});

// Returns the exit code of the training run in `folder`, if that run has nothing left to resume.
std::optional<ExitCode> ExitCodeIfFinished(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_RUN_SUMMARY_H_
