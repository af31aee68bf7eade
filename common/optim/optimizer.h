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

// Changes some of a model's parameters once their gradients are complete. No method waits for the
// device.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // Bad input if its configuration does not fit the model.
  virtual absl::Status Validate() const { return absl::OkStatus(); }

  // Those of which every rank has a copy. The trainer zeroes their grad() and sums it over ranks.
  virtual std::vector<torch::Tensor> ReplicatedParameters() const = 0;

  // The squared norm of the gradients of parameters that only this rank holds, so that clipping
  // and the overflow check cover them. Undefined if the optimizer has none on any rank.
  virtual torch::Tensor ShardedSquaredNorm() const { return {}; }

  // It may leave the gradients multiplied by `step.gradient_scale`.
  virtual void Update(const StepState& step) = 0;

  // Called once the weights or its state have been overwritten, for one that keeps what it derives
  // from them.
  virtual void OnStateRestored() {}

  // What a checkpoint must hold, named after the parameters.
  virtual void AddState(State& state) const = 0;
};

using Optimizers = std::vector<std::unique_ptr<Optimizer>>;

// A list with one optimizer, of the class `Kind`.
template <typename Kind, typename... Arguments>
Optimizers OneOptimizer(Arguments&&... arguments) {
  Optimizers optimizers;
  optimizers.push_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
  return optimizers;
}

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_OPTIMIZER_H_
