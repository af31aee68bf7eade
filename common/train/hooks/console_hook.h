// The hook that shows a run's progress to the user.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_CONSOLE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_CONSOLE_HOOK_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "common/train/loop/hook.h"

namespace trainmark {

// Reports losses, speed and remaining time, as a progress bar on a terminal and as log lines
// elsewhere. It also prints a summary of each epoch and each evaluation.
class ConsoleHook final : public Hook {
 public:
  // If `headline` is not empty, only the metrics that it names are shown. `tokens_per_sample` is as
  // in ProgressLine.
  explicit ConsoleHook(Journal& journal, std::set<std::string> headline = {},
                       double tokens_per_sample = 0)
      : journal_(journal), headline_(std::move(headline)), tokens_per_sample_(tokens_per_sample) {}

  absl::Status On(Event event, const Progress& progress) override;

 private:
  void Redraw(Event event, const Progress& progress);

  Journal& journal_;
  const std::set<std::string> headline_;
  const double tokens_per_sample_;
  int64_t drawn_ms_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_CONSOLE_HOOK_H_
