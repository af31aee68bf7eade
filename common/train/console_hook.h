#ifndef TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "common/train/hook.h"

namespace trainmark {

// Tells the journal of losses, speed and the time left, on a terminal as a bar and elsewhere as
// lines, and sums up each epoch and evaluation.
class ConsoleHook final : public Hook {
 public:
  // It shows only the `headline` metrics, if any are named.
  explicit ConsoleHook(Journal& journal, std::set<std::string> headline = {})
      : journal_(journal), headline_(std::move(headline)) {}

  absl::Status On(Event event, const Progress& progress) override;

 private:
  void Redraw(Event event, const Progress& progress);

  Journal& journal_;
  const std::set<std::string> headline_;
  int64_t drawn_ms_ = 0;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_
