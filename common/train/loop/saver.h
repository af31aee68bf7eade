#ifndef TRAINMARK_COMMON_TRAIN_LOOP_SAVER_H_
#define TRAINMARK_COMMON_TRAIN_LOOP_SAVER_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/collection.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/checkpoint/writer.h"
#include "common/formats/run_files.h"
#include "common/train/loop/evaluate.h"
#include "common/train/run/runtime.h"

namespace trainmark {

// Applies the `checkpoint` keys: decides which steps are saved, and which checkpoints are kept
// under which names.
class Saver {
 public:
  struct Options {
    Path run_folder;                  // Already claimed by the job.
    std::optional<int64_t> deadline;  // In seconds since 1970.
  };

  // The reference arguments must outlive the saver.
  Saver(const Runtime& runtime, const State& state, Position& position, int64_t steps_per_epoch,
        Options options);

  // Collective. Returns BadInput if the disk has no room for the checkpoints that will be kept.
  absl::Status CheckSpace() const;

  // Collective. Cleans up the checkpoints of an earlier attempt, and starts the timer for
  // checkpoint.every_seconds.
  absl::Status Begin();

  // Whether `step` should be saved because of its number, or because it is `evaluated`.
  bool IsDue(int64_t step, bool evaluated) const;
  // Whether enough time has passed for a save. This reads the local clock, so the caller must make
  // the ranks agree on the answer.
  bool IsDueByTime() const;
  // Whether the last save must start now in order to finish before --deadline. This also reads the
  // local clock.
  bool IsDeadlineNear() const;
  // Whether `step` should be saved because its evaluation is the best so far, or is still pending.
  bool MayBeBest(int64_t step) const;

  void NoteMetricsPending(int64_t step) { pending_metrics_step_ = step; }
  void NoteMetrics(const Evaluation& evaluation);

  // Collective. Saves the current step of the Position. With checkpoint.background, every save but
  // the `last` is written in the background.
  absl::Status Save(bool last);
  // Collective. Makes the last save after the Position was rolled back to an earlier step, and
  // removes the checkpoints of later steps.
  absl::Status SaveEarlierStep();
  // Collective. Copies the weights of the best checkpoint, which must exist, into `weights`.
  absl::Status LoadBest(const State& weights);
  bool writing() const { return writer_.busy(); }
  // Collective. Waits for a save in the background, if there is one.
  absl::Status Finish();

  int64_t saved_step() const { return saved_step_; }
  // The total time for which saves have blocked training, excluding the last save.
  double stalled_seconds() const { return stalled_ms_ / 1000.0; }

 private:
  Path Folder() const { return options_.run_folder / kCheckpointsFolder; }
  void NoteSaved();
  bool IsTooLarge() const;
  bool EndsKeptEpoch(int64_t step) const;
  Retention RetentionNow() const;

  const Runtime& runtime_;
  const Options options_;
  const CheckpointConfig& config_;
  Position& position_;
  const int64_t steps_per_epoch_;
  const int64_t bytes_;  // The size of one checkpoint.
  CheckpointWriter writer_;
  int64_t started_step_ = 0;
  int64_t saved_step_ = 0;
  int64_t started_ms_ = 0;
  int64_t stalled_ms_ = 0;
  int64_t began_writing_ms_ = 0;
  std::optional<int64_t> longest_save_ms_;
  // The step whose metrics are still being computed. Its checkpoint must be kept until they arrive.
  std::optional<int64_t> pending_metrics_step_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_LOOP_SAVER_H_
