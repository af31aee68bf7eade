// The hook that records losses, step times and metrics for other programs to read.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_METRICS_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_METRICS_HOOK_H_

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"
#include "common/formats/json.h"
#include "common/logging/deferred_file.h"
#include "common/train/loop/hook.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Writes metrics.jsonl and the TensorBoard events, off the training thread. Only rank 0 has this
// hook.
class MetricsHook final : public Hook {
 public:
  static absl::StatusOr<std::unique_ptr<Hook>> Create(const Runtime& runtime,
                                                      const Path& run_folder);

  MetricsHook(const Runtime& runtime, File lines, std::optional<File> tensorboard);

  absl::Status On(Event event, const Progress& progress) override;

 private:
  void Start(const Progress& progress);
  void AddInterval(const Progress& progress);
  void AddEpoch(const Progress& progress);
  void AddEvaluation(const Progress& progress);
  void AddLine(const Progress& progress, Json step, std::string_view phase, const Metrics& values);
  void AddScalars(const Progress& progress, int64_t step, std::string section, Metrics values);
  void Flush();

  const Runtime& runtime_;
  DeferredFile lines_;
  std::optional<DeferredFile> tensorboard_;
  // The metrics whose unit has been written to metrics.jsonl.
  std::set<std::string> metrics_with_unit_;
  PeriodicTask flusher_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_METRICS_HOOK_H_
