#ifndef TRAINMARK_COMMON_TRAIN_PROFILE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_PROFILE_HOOK_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "common/device/trace.h"
#include "common/train/hook.h"
#include "common/train/job.h"

namespace trainmark {

// Writes this rank's trace into the run folder.
absl::Status SaveTrace(Trace& trace, const Job& job);

// Traces the steps that the `profile` keys name. In a run that is too short for them it skips
// fewer.
class ProfileHook final : public Hook {
 public:
  explicit ProfileHook(const Job& job) : job_(job) {}

  absl::Status On(Event event, const Progress& progress) override;

 private:
  const Job& job_;
  int64_t start_ = -1;  // The trace starts after this step.
  std::optional<Trace> trace_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROFILE_HOOK_H_
