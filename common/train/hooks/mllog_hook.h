// The hook that writes the official MLPerf log of a run.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_MLLOG_HOOK_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_MLLOG_HOOK_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/formats/json.h"
#include "common/logging/mllog.h"
#include "common/lr/schedule.h"
#include "common/train/loop/hook.h"
#include "common/train/run/request.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Writes mllog.txt, which MLPerf's compliance checker reads. Only rank 0 has this hook.
class MllogHook final : public Hook {
 public:
  // Creates the file, and logs the submission details and hyperparameters with the time `time_ms`.
  static absl::StatusOr<std::unique_ptr<Hook>> Create(const Request& request,
                                                      const Runtime& runtime,
                                                      const Workload& workload,
                                                      const Path& run_folder,
                                                      const Schedule& schedule, int64_t time_ms);

  MllogHook(File file, const Workload& workload, Benchmark benchmark, std::string main_metric)
      : file_(std::move(file)),
        workload_(workload),
        benchmark_(std::move(benchmark)),
        main_metric_(std::move(main_metric)) {}

  // This hook runs first, so that the official log is written even if another hook fails.
  int priority() const override { return 1; }
  absl::Status On(Event event, const Progress& progress) override;

 private:
  std::vector<MllogEvent> Translate(Event event, const Progress& progress);
  Json Accuracy(const Metrics& metrics) const;
  absl::Status Write(const std::vector<MllogEvent>& events, int64_t time_ms);

  File file_;
  const Workload& workload_;
  const Benchmark benchmark_;
  const std::string main_metric_;
  // The first epoch of the open block, if there is one. A block is the training between two
  // evaluations.
  std::optional<int64_t> block_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_MLLOG_HOOK_H_
