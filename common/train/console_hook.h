#ifndef TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_

#include "absl/status/status.h"
#include "common/logging/journal.h"
#include "common/train/hook.h"

namespace trainmark {

// Tells the journal of losses, speed, the time left and the scores.
class ConsoleHook final : public Hook {
 public:
  explicit ConsoleHook(Journal& journal) : journal_(journal) {}

  absl::Status On(Event event, const Progress& progress) override;

 private:
  Journal& journal_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_CONSOLE_HOOK_H_
