#ifndef TRAINMARK_COMMON_TRAIN_MIRRORING_H_
#define TRAINMARK_COMMON_TRAIN_MIRRORING_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/periodic.h"
#include "common/logging/mirror.h"
#include "common/train/job.h"

namespace trainmark {

// Copies the run folder, without its checkpoints, to logging.mirror: at an interval on another
// thread, and when it is destroyed. A copy that fails draws a warning, and the run goes on.
class Mirroring {
 public:
  // Collective. Null without logging.mirror, and on all ranks but the leader. A mirror that holds
  // another run is bad input, and so is a new one that cannot be reached.
  static absl::StatusOr<std::unique_ptr<Mirroring>> Start(Job& job);

  Mirroring(Mirror mirror, const Job& job);
  ~Mirroring();

 private:
  void UpdateIfDue();
  void Update();

  Mirror mirror_;
  const Job& job_;
  int64_t updated_ms_;
  bool failing_ = false;
  std::optional<Periodic> updater_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_MIRRORING_H_
