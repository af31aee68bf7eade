// The interface between the trainer and an optimizer. A workload may have several optimizers, each
// for a part of its parameters.

#ifndef TRAINMARK_COMMON_OPTIM_OPTIMIZER_H_
#define TRAINMARK_COMMON_OPTIM_OPTIMIZER_H_

#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "common/checkpoint/state.h"
#include "common/optim/step_state.h"
#include "torch/types.h"

namespace trainmark {

// Updates some of a model's parameters once their gradients are complete. No method waits for the
// device.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // Returns an error if the optimizer's configuration does not fit the model.
  virtual absl::Status Validate() const { return absl::OkStatus(); }

  // Returns the trained parameters that every rank has a copy of. The trainer zeroes their
  // gradients and sums them over the ranks.
  virtual std::vector<torch::Tensor> ReplicatedParameters() const = 0;

  // Returns the squared norm of the gradients that only this rank holds, so that clipping and the
  // overflow check cover them. Returns an undefined tensor only if no rank has such gradients.
  virtual torch::Tensor ShardedSquaredNorm() const { return {}; }

  // Applies one step. The gradients may be left multiplied by `step.gradient_scale`.
  virtual void Update(const StepState& step) = 0;

  // Called after the weights or the optimizer's state have been overwritten, so that the optimizer
  // can recompute anything that it derives from them.
  virtual void OnStateRestored() {}

  // Adds the tensors that a checkpoint must hold to `state`, named after their parameters.
  virtual void AddState(State& state) const = 0;
};

using Optimizers = std::vector<std::unique_ptr<Optimizer>>;

// Returns a list that holds one new optimizer of the class `Kind`.
template <typename Kind, typename... Arguments>
Optimizers OneOptimizer(Arguments&&... arguments) {
  Optimizers optimizers;
  optimizers.push_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
  return optimizers;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_OPTIMIZER_H_
