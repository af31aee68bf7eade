#ifndef TRAINMARK_COMMON_TRAIN_METRICS_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_METRICS_HOOK_H_

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/periodic.h"
#include "common/formats/json.h"
#include "common/logging/deferred_file.h"
#include "common/train/hook.h"
#include "common/train/job.h"

namespace trainmark {

// Writes metrics.jsonl and TensorBoard's events, off the training thread. Only the leader has one.
class MetricsHook final : public Hook {
 public:
  static absl::StatusOr<std::unique_ptr<Hook>> Create(const Job& job);

  MetricsHook(const Job& job, File lines, std::optional<File> board);

  absl::Status On(Event event, const Progress& progress) override;

 private:
  void Start(const Progress& progress);
  void AddInterval(const Progress& progress);
  void AddEpoch(const Progress& progress);
  void AddEvaluation(const Progress& progress);
  void AddLine(const Progress& progress, Json step, std::string_view phase, const Metrics& values);
  void AddScalars(const Progress& progress, int64_t step, std::string section, Metrics values);
  void Flush();

  const Job& job_;
  DeferredFile lines_;
  std::optional<DeferredFile> board_;
  std::set<std::string> have_units_;
  Periodic flusher_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_METRICS_HOOK_H_
