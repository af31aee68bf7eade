// The hook that records where a run's wall time goes, for its goodput.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_TIMELINE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_TIMELINE_HOOK_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"
#include "common/logging/deferred_file.h"
#include "common/logging/goodput.h"
#include "common/train/loop/hook.h"

namespace trainmark {

// Appends to the run's timeline (see goodput.h). Only rank 0 has this hook.
class TimelineHook final : public Hook {
 public:
  // `start_ms` is when this attempt's program started.
  static absl::StatusOr<std::unique_ptr<Hook>> Create(const Path& run_folder, int64_t start_ms);

  TimelineHook(File file, int64_t start_ms);

  absl::Status On(Event event, const Progress& progress) override;

 private:
  void Add(const Stretch& stretch);

  DeferredFile file_;
  bool is_evaluating_ = false;
  PeriodicTask heartbeat_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_TIMELINE_HOOK_H_
