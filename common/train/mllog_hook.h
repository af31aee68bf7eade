#ifndef TRAINMARK_COMMON_TRAIN_MLLOG_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_MLLOG_HOOK_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/hook.h"
#include "common/train/job.h"
#include "common/train/workload.h"

namespace trainmark {

// Writes mllog.txt, the record that MLPerf's checker reads. Only the leader has one.
class MllogHook final : public Hook {
 public:
  // Starts the file with the submission and the hyperparameters, which are logged as of `time_ms`.
  static absl::StatusOr<std::unique_ptr<Hook>> Create(const Job& job, const Schedule& schedule,
                                                      int64_t time_ms);

  MllogHook(File file, const Workload& workload, Benchmark benchmark)
      : file_(std::move(file)), workload_(workload), benchmark_(std::move(benchmark)) {}

  // The official record is written even if another hook fails.
  int priority() const override { return 1; }
  absl::Status On(Event event, const Progress& progress) override;

 private:
  std::vector<MllogEvent> Translate(Event event, const Progress& progress);
  absl::Status Write(const std::vector<MllogEvent>& events, int64_t time_ms);

  File file_;
  const Workload& workload_;
  const Benchmark benchmark_;
  // A block is the training between two evaluations. This is the first epoch of the open one.
  std::optional<int64_t> block_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_MLLOG_HOOK_H_
