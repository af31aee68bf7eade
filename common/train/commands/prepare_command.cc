#include "absl/strings/str_format.h"
#include "common/base/status_macros.h"
#include "common/train/commands/commands.h"

namespace trainmark {

absl::StatusOr<ExitCode> PrepareCommand(Job& job) {
  TM_ASSIGN_OR_RETURN(const Data data, job.workload().OpenData(Splits::kBoth));
  job.runtime().journal.Say(absl::StrFormat("%d training and %d validation samples are ready",
                                            data.training->size(), data.validation->size()));
  return ExitCode::kDone;
}

}  // namespace trainmark
