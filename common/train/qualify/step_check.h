// Compares whole training steps: their losses, the gradient of each parameter, and the update of
// each tensor that a checkpoint holds. This finds what no single call shows, such as a kernel that
// writes outside its tensors or a graph that replays stale input.
//
// A deep network magnifies rounding, by a factor that depends on the model. So the tolerance for
// each tensor is measured, from a second run of the expected steps that differs only by noise.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/train/job.h"
#include "common/train/training_step.h"

namespace trainmark::qualify {

struct StepRecords {
  // For each step, a short linear sketch of each tensor, under a name such as "the gradient of x".
  std::vector<std::map<std::string, torch::Tensor>> sketches;
  double least_seconds = 0;
};

class StepCheck {
 public:
  // Keeps a copy of the state, for which it may first take a step on each batch. `job` and `step`
  // must outlive the check.
  StepCheck(const Job& job, TrainingStep& step, std::vector<Batch> batches);

  // Takes a step on each batch, each from that state. With `noise`, every weight is first moved by
  // about that share of itself. `before_step` is for reporting progress.
  StepRecords Run(double noise, absl::FunctionRef<void()> before_step);

 private:
  struct Saved {
    torch::Tensor values;
    torch::Tensor rows;  // Undefined if the values are the whole tensor.
  };

  void FindRowsInUse();
  void Restore(double noise);

  const Job& job_;
  TrainingStep& step_;
  const std::vector<Batch> batches_;
  State state_;
  std::map<std::string, Saved> saved_;
};

// A small share of the run's own, and another at each step.
double TrialLearningRate(const Job& job, int64_t step);

// How the steps of a check are judged. Step i has a batch of shape i % shapes.
struct Leniency {
  int shapes = 1;
  int steps = 0;  // How many of each shape may differ, since a tie can fall the other way.
};

// The evidence, if some tensor of `actual` is much further from `expected` than it is in `noisy`,
// in more steps than `leniency` allows, or if it is ever not finite where it should be.
std::optional<std::string> FindMismatch(const StepRecords& actual, const StepRecords& expected,
                                        const StepRecords& noisy, Leniency leniency);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_
