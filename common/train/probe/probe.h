// The training steps that `probe` takes on one rank. Every rank takes the same steps on the same
// batch, so any difference between ranks comes from their hardware.

#ifndef TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_
#define TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "common/data/loader.h"
#include "common/distributed/collectives/communicator.h"
#include "common/logging/stragglers.h"
#include "common/train/loop/step_timer.h"
#include "common/train/loop/training_step.h"
#include "common/train/probe/drill.h"
#include "common/train/run/runtime.h"
#include "common/train/workload.h"

namespace trainmark {

// Returns a digest of the losses and gradients of the first few steps. `runtime` must be
// deterministic and have one rank. One step would not do, since a zero-initialized layer gives the
// layers before it zero gradients in the first step.
absl::StatusOr<std::string> ChecksumOfFirstSteps(const Runtime& runtime, Workload& workload,
                                                 const Drill& drill);

// Takes rounds of training steps, which the ranks of `all` start together. `runtime` has either the
// same ranks as `all`, or only this rank. The methods are collective over `all`.
class RoundTimer {
 public:
  // The arguments must outlive the timer.
  RoundTimer(const Runtime& runtime, Workload& workload, Communicator& all, Drill& drill);

  // Call this first. Returns how many steps the slowest rank takes in `seconds`, and at least
  // three.
  absl::StatusOr<int64_t> WarmUp(double seconds);

  // Returns this rank's mean step times.
  absl::StatusOr<StepSplit> TakeRound(int64_t steps);

  TrainingStep& step() { return step_; }

 private:
  const Runtime& runtime_;
  Workload& workload_;
  Communicator& all_;
  Drill& drill_;
  TrainingStep step_;
  StepTimer timer_;
  std::unique_ptr<Dataset> data_;
  std::unique_ptr<Loader> loader_;
  int64_t steps_taken_ = 0;
};

struct TimedRounds {
  Rounds rounds;
  double contention = 0;  // See SlowdownByOthers.
};

// Takes `count` rounds. Without a count it takes ten, or more if the times are noisy.
absl::StatusOr<TimedRounds> TimeRounds(const Runtime& runtime, Workload& workload,
                                       Communicator& all, Drill& drill,
                                       std::optional<size_t> count = {});

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_PROBE_PROBE_H_
