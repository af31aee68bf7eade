// Compares whole training steps: their losses, the gradient of each parameter, and the update of
// each tensor that a checkpoint holds. This finds faults that no single call shows, such as a
// kernel that writes outside its tensors or a graph that replays stale input.
//
// A deep network amplifies rounding errors, by a factor that depends on the model. So the tolerance
// for each tensor is measured, by repeating the expected steps with a little noise on the weights.

#ifndef TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_
#define TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/checkpoint/state.h"
#include "common/data/batch.h"
#include "common/train/loop/training_step.h"
#include "common/train/run/runtime.h"

namespace trainmark::qualify {

struct StepRecords {
  // For each step, a sketch of each tensor under a name such as "the gradient of x". A sketch is a
  // short linear projection that roughly preserves distances.
  std::vector<std::map<std::string, torch::Tensor>> sketches;
  double min_seconds = 0;
};

class StepCheck {
 public:
  // Saves a copy of the weights and the optimizer state. It may first take a step on each batch, to
  // find the rows of sharded tables that need saving. `runtime` and `step` must outlive the check.
  StepCheck(const Runtime& runtime, State weights, TrainingStep& step, std::vector<Batch> batches);

  // Takes a step on each batch, restoring the saved state before each. If `noise` is positive,
  // every weight is first perturbed by about that fraction of its value. `before_step` is for
  // reporting progress.
  StepRecords Run(double noise, absl::FunctionRef<void()> before_step);

 private:
  struct Saved {
    torch::Tensor values;
    // The indices of the saved rows. Undefined if `values` is the whole tensor.
    torch::Tensor rows;
  };

  void FindRowsInUse();
  void Restore(double noise);

  const Runtime& runtime_;
  TrainingStep& step_;
  const std::vector<Batch> batches_;
  State state_;
  std::map<std::string, Saved> saved_;
};

// Returns a small fraction of the run's peak learning rate, which differs at each step.
double TrialLearningRate(const Runtime& runtime, int64_t step);

// How many steps FindMismatch lets differ. Step i has a batch of shape i % shapes.
struct MismatchAllowance {
  int shapes = 1;
  // How many steps of each shape may differ, since a tie can be broken the other way.
  int steps = 0;
};

// Describes a mismatch, or returns nullopt if there is none. A tensor mismatches if its `actual`
// version is much further from `expected` than its `noisy` version is, in more steps than
// `allowance` permits. It also mismatches if it is ever not finite where `expected` is.
std::optional<std::string> FindMismatch(const StepRecords& actual, const StepRecords& expected,
                                        const StepRecords& noisy, MismatchAllowance allowance);

}  // namespace trainmark::qualify

#endif  // TRAINMARK_COMMON_TRAIN_QUALIFY_STEP_CHECK_H_
