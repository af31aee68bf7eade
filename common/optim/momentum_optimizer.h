#ifndef TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_
#define TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_

#include <map>
#include <string>
#include <vector>

#include "common/checkpoint/state.h"
#include "common/kernels/momentum.h"
#include "common/optim/momentum_optimizer.pb.h"
#include "common/optim/optimizer.h"
#include "common/optim/step_state.h"
#include "torch/nn/module.h"

namespace trainmark {

// SGD with momentum, or LARS, over all of a module's parameters; kernels/momentum.h has the
// formulas. Parameters of one dimension (biases and norms) do not get LARS's ratio, nor
// decay unless their group sets one.
class MomentumOptimizer final : public Optimizer {
 public:
  MomentumOptimizer(MomentumOptimizerConfig config, const torch::nn::Module& module);

  absl::Status Validate() const override;
  std::vector<torch::Tensor> ReplicatedParameters() const override;
  void Update(const StepState& step) override;
  void AddState(State& state) const override;

 private:
  MomentumOptimizerConfig config_;
  std::map<std::string, torch::Tensor> velocities_;
  std::vector<torch::Tensor> parameters_;
  // For each group of the configuration, and last for the other parameters.
  std::vector<std::vector<MomentumSlot>> groups_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_
