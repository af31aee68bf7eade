#include "common/train/hooks/timeline_hook.h"

#include <chrono>
#include <cmath>
#include <utility>

#include "common/base/machine.h"
#include "common/base/status_macros.h"
#include "common/formats/run_files.h"
#include "common/logging/progress_line.h"

namespace trainmark {

absl::StatusOr<std::unique_ptr<Hook>> TimelineHook::Create(const Path& run_folder,
                                                           int64_t start_ms) {
  TM_ASSIGN_OR_RETURN(File file, ContinueLog(run_folder / kTimelineFile));
  return std::make_unique<TimelineHook>(std::move(file), start_ms);
}

TimelineHook::TimelineHook(File file, int64_t start_ms)
    : file_(std::move(file)), heartbeat_(std::chrono::seconds(1), [this] {
        Add({Stretch::kAlive, NowMilliseconds()});
        file_.Flush();
      }) {
  Add({Stretch::kDowntime, start_ms});
}

void TimelineHook::Add(const Stretch& stretch) {
  file_.Add([stretch] { return FormatStretch(stretch); });
}

absl::Status TimelineHook::On(Event event, const Progress& progress) {
  const auto end = [&](Stretch::Kind kind, int64_t input_ms = 0) {
    Add({kind, progress.now_ms, progress.step, input_ms});
  };
  // The clock of a closed run may have started before its data was opened.
  if (event == Event::kRunStart) Add({Stretch::kStartup, NowMilliseconds(), progress.step});
  if (event == Event::kLosses) {
    end(Stretch::kSteps,
        std::llround(1000 * progress.pace->steps * progress.pace->times.at(kDataWait)));
  }
  if (event == Event::kEvaluationStart) is_evaluating_ = true;
  // Deferred metrics arrive while training goes on, and take none of its time.
  const bool resumes_training =
      event == Event::kEvaluationEnd || event == Event::kMetricsDeferred || event == Event::kRunEnd;
  if ((resumes_training && std::exchange(is_evaluating_, false)) || event == Event::kFinalMetrics)
    end(Stretch::kEvaluation);
  if (event == Event::kSaveEnd) end(Stretch::kSaving);
  // The steps before a checkpoint must be on record before it is, or they would count as lost.
  if (event == Event::kSaveStart || event == Event::kSaveEnd || event == Event::kFinalMetrics)
    file_.Flush();
  return file_.status();
}

}  // namespace trainmark
