// Logs the health and the energy of the GPUs during a training run.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_CARD_LOG_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_CARD_LOG_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"
#include "common/formats/json.h"
#include "common/health/card_monitor.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Appends a line about this rank's card to cards/rank-<N>.jsonl every ten seconds, from a thread of
// its own. Without a card that NVML knows, it writes nothing.
class CardLog {
 public:
  // `runtime` must outlive the log.
  static absl::StatusOr<std::unique_ptr<CardLog>> Start(const Runtime& runtime,
                                                        const Path& run_folder);

  // Collective. Ends the log, prints the energy and any faults of all ranks' cards, and returns the
  // summary's fields `cards` and `energy_joules`, or no fields if no card was watched.
  Json Finish();

  ~CardLog() { Stop(); }

 private:
  explicit CardLog(const Runtime& runtime);

  void WriteLine();
  void Stop();

  const Runtime& runtime_;
  const std::unique_ptr<CardMonitor> monitor_;
  std::optional<File> file_;
  std::optional<PeriodicTask> writer_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_CARD_LOG_H_
