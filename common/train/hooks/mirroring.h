// Keeps a copy of a run's logs in a second folder or on a remote.

#ifndef TRAINMARK_COMMON_TRAIN_HOOKS_MIRRORING_H_
#define TRAINMARK_COMMON_TRAIN_HOOKS_MIRRORING_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/base/periodic.h"
#include "common/logging/mirror.h"
#include "common/train/run/request.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Copies the run folder, except its checkpoints, to logging.mirror. It copies periodically on
// another thread, and once more in the destructor. A failed copy prints a warning, and the run
// continues.
class Mirroring {
 public:
  // Collective. Returns null if logging.mirror is not set, and on every rank but rank 0. Returns
  // BadInput if the mirror holds another run, or if it is new to this run and cannot be reached.
  static absl::StatusOr<std::unique_ptr<Mirroring>> Start(const Request& request,
                                                          const Runtime& runtime,
                                                          const Path& run_folder);

  Mirroring(Mirror mirror, const Runtime& runtime);
  ~Mirroring();

 private:
  void UpdateIfDue();
  void Update();

  Mirror mirror_;
  const Runtime& runtime_;
  int64_t updated_ms_;
  bool failing_ = false;
  std::optional<PeriodicTask> updater_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_HOOKS_MIRRORING_H_
