#ifndef TRAINMARK_COMMON_TRAIN_MIRRORING_H_
#define TRAINMARK_COMMON_TRAIN_MIRRORING_H_

#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/base/periodic.h"
#include "common/logging/journal.h"
#include "common/logging/mirror.h"
#include "common/train/job.h"

namespace trainmark {

// Copies the run folder, without its checkpoints, to logging.mirror: at an interval on another
// thread, and when it is destroyed. A copy that fails draws a warning, and the run goes on.
class Mirroring {
 public:
  // Collective. Null without logging.mirror, and on all ranks but the leader. For a run that is
  // new, a mirror that cannot be reached or that holds another run is bad input.
  static absl::StatusOr<std::unique_ptr<Mirroring>> Start(Job& job);

  Mirroring(Mirror mirror, double interval_seconds, Journal& journal);
  ~Mirroring();

 private:
  void Update();

  Mirror mirror_;
  Journal& journal_;
  bool failing_ = false;
  std::optional<Periodic> updater_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_MIRRORING_H_
