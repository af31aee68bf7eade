#ifndef TRAINMARK_COMMON_TRAIN_SAVER_H_
#define TRAINMARK_COMMON_TRAIN_SAVER_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "common/base/files.h"
#include "common/checkpoint/collection.h"
#include "common/checkpoint/manifest.pb.h"
#include "common/checkpoint/state.h"
#include "common/checkpoint/weights.h"
#include "common/checkpoint/writer.h"
#include "common/train/evaluate.h"
#include "common/train/job.h"

namespace trainmark {

// Carries out the `checkpoint` keys: which steps are saved, and which are kept under what names.
class Saver {
 public:
  // The job has claimed its folder. What is referred to must outlive the saver.
  Saver(Job& job, const State& state, Position& position, int64_t steps_per_epoch);

  // Collective. Bad input if the disk has no room for the checkpoints that are to be kept.
  absl::Status CheckSpace() const;

  // Collective. Tidies up after an earlier attempt, and starts the interval.
  absl::Status Begin();

  // Whether a step is to be saved for its number, or because it is `evaluated`.
  bool IsDue(int64_t step, bool evaluated) const;
  // By this rank's clock, so the ranks must agree on the answer.
  bool IsDueByTime() const;
  // Whether the last save must start now to end before --deadline. The ranks must agree on this
  // too.
  bool IsDeadlineNear() const;
  // Whether a step is to be saved because it is the best, or may turn out to be.
  bool IsContender(int64_t step) const;

  void NoteScoring(int64_t step) { being_scored_ = step; }
  void NoteScores(const Evaluation& evaluation);

  // Collective. Saves the position's step, in the background unless it is the last.
  absl::Status Save(bool last);
  // Collective. The same for a last step that training has already passed. Later checkpoints go.
  absl::Status SaveEarlierStep();
  bool writing() const { return writer_.busy(); }
  // Collective. Waits for a save in the background, if there is one.
  absl::Status Finish();

  int64_t saved_step() const { return saved_step_; }
  // For which training has stood still, the last save aside.
  double stalled_seconds() const { return stalled_ms_ / 1000.0; }

 private:
  Path Folder() const { return job_.run_folder() / kCheckpointsFolder; }
  void NoteSaved();
  bool IsTooLarge() const;
  bool EndsKeptEpoch(int64_t step) const;
  Retention RetentionNow() const;

  Job& job_;
  const CheckpointConfig& config_;
  Position& position_;
  const int64_t steps_per_epoch_;
  const int64_t bytes_;  // Of one checkpoint.
  CheckpointWriter writer_;
  int64_t started_step_ = 0;
  int64_t saved_step_ = 0;
  int64_t started_ms_ = 0;
  int64_t stalled_ms_ = 0;
  int64_t began_writing_ms_ = 0;
  std::optional<int64_t> longest_save_ms_;
  std::optional<int64_t> being_scored_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TRAIN_SAVER_H_
