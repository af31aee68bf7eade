// Records the trace that --profile asks for.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_PROFILE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_PROFILE_HOOK_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/device/trace.h"
#include "common/train/loop/hook.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Writes this rank's trace into the run folder.
absl::Status SaveTrace(Trace& trace, const Runtime& runtime, const Path& run_folder);

// Traces profile.steps steps after skipping profile.skip_steps. If the run is too short for both,
// it skips fewer steps.
class ProfileHook final : public Hook {
 public:
  ProfileHook(const Runtime& runtime, Path run_folder)
      : runtime_(runtime), run_folder_(std::move(run_folder)) {}

  absl::Status On(Event event, const Progress& progress) override;

 private:
  const Runtime& runtime_;
  const Path run_folder_;
  int64_t start_ = -1;  // The trace starts after this step.
  std::optional<Trace> trace_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_PROFILE_HOOK_H_
