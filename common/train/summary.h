// summary.json: how a run ended, for people and programs.

#ifndef TRAINMARK_COMMON_TRAIN_SUMMARY_H_
#define TRAINMARK_COMMON_TRAIN_SUMMARY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/base/exit_code.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/train/evaluate.h"
#include "common/train/job.h"

namespace trainmark {

// What the job does not already know. Whatever was not measured is written as null.
struct Summary {
  absl::Status error;
  bool target_missed = false;
  bool interrupted = false;
  int64_t steps = 0;
  int64_t samples = 0;
  double seconds = 0;
  // Of `samples`, those within `seconds`. A resumed run has fewer.
  int64_t timed_samples = 0;
  std::optional<Evaluation> evaluation;
  std::vector<std::string> unscored_because;
  Json details = Json::object();  // More fields, particular to the command.
};

// The leader writes the file. If the summary has an error, that ends the job and is returned.
// Otherwise this is collective, calls `last` before any rank can exit and so make a launcher end
// the rest, and returns the code to exit with.
absl::StatusOr<ExitCode> Conclude(
    Job& job, Summary summary, absl::FunctionRef<void()> last = [] {});

// How the training run in `folder` ended, if it has nothing left to resume.
std::optional<ExitCode> ExitCodeIfFinished(const Path& folder);

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_SUMMARY_H_
