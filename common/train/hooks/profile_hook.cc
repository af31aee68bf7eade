#include "common/train/hooks/profile_hook.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/base/files.h"
#include "common/base/status_macros.h"
#include "common/train/run/run.pb.h"
#include "common/train/run/run_folder.h"

namespace trainmark {

absl::Status SaveTrace(Trace& trace, const Runtime& runtime, const Path& run_folder) {
  const Path file = run_folder / kProfileFolder /
                    absl::StrCat("rank-", runtime.communicator.shard().rank, ".json");
  TM_RETURN_IF_ERROR(trace.Save(file));
  runtime.journal.Say(absl::StrCat("the trace is in ", file.string()));
  return absl::OkStatus();
}

absl::Status ProfileHook::On(Event event, const Progress& progress) {
  const ProfileConfig& config = runtime_.config.profile();
  const int64_t steps = progress.last_step - progress.first_step;
  if (event == Event::kEpochStart && progress.step == progress.first_step) {
    start_ =
        progress.first_step + std::clamp<int64_t>(steps - config.steps(), 0, config.skip_steps());
  } else if (event != Event::kStepEnd && event != Event::kRunEnd) {
    return absl::OkStatus();
  }
  const int64_t end = std::min(start_ + config.steps(), progress.last_step);
  if (trace_ && (event == Event::kRunEnd || progress.step == end)) {
    const absl::Status saved = SaveTrace(*trace_, runtime_, run_folder_);
    trace_.reset();
    return saved;
  }
  if (event != Event::kRunEnd && progress.step == start_) trace_.emplace(runtime_.device);
  if (event == Event::kRunEnd && progress.step < start_) {
    runtime_.journal.Say("warning: the run ended within profile.skip_steps, so there is no trace");
  }
  return absl::OkStatus();
}

}  // namespace trainmark
