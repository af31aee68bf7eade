// SGD with momentum, and LARS. common/kernels/momentum/momentum.h has the formulas.

#ifndef TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_
#define TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_

#include <vector>

#include "common/kernels/momentum/momentum.h"
#include "common/optim/grouped_optimizer.h"
#include "common/optim/momentum_optimizer.pb.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

// One-dimensional parameters, such as biases and norm weights, are not scaled by LARS's trust
// ratio, and have no weight decay unless their group sets one. LARS needs the norm of a whole
// parameter, so it does not accept sharded parameters.
//
//   return OneOptimizer<MomentumOptimizer>(config.optimizer(), model);
class MomentumOptimizer final : public GroupedOptimizer {
 public:
  MomentumOptimizer(MomentumOptimizerConfig config, ParameterSet trained);

  void Update(const StepState& step) override;
  void AddState(State& state) const override { state.Add("", parameter_state()); }

 private:
  const MomentumOptimizerConfig config_;
  std::vector<std::vector<MomentumSlot>> slots_;  // Indexed by group.
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_MOMENTUM_OPTIMIZER_H_
