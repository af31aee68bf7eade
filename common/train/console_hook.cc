#include "common/train/console_hook.h"

#include "absl/strings/str_format.h"
#include "common/logging/progress_line.h"

namespace trainmark {

absl::Status ConsoleHook::On(Event event, const Progress& progress) {
  if (event == Event::kLosses) {
    journal_.Say(Format(ProgressLine{.first_step = progress.first_step,
                                     .step = progress.step,
                                     .last_step = progress.last_step,
                                     .steps_per_epoch = progress.steps_per_epoch,
                                     .global_batch_size = progress.global_batch_size,
                                     .seconds = progress.seconds(),
                                     .learning_rate = progress.learning_rate,
                                     .losses = progress.losses}));
  } else if (event == Event::kEvaluationEnd) {
    journal_.Say(absl::StrFormat("eval at step %d  %s  (%d samples)", progress.step,
                                 Format(progress.evaluation.metrics), progress.evaluation.samples));
  } else if (event == Event::kSaved) {
    journal_.Record(absl::StrFormat("saved step %d", progress.step));
  }
  return journal_.status();
}

}  // namespace trainmark
