// Adagrad, and SGD without momentum. common/kernels/adagrad/adagrad.h has the formulas.

#ifndef TRAINMARK_COMMON_OPTIM_ADAGRAD_H_
#define TRAINMARK_COMMON_OPTIM_ADAGRAD_H_

#include <vector>

#include "common/kernels/adagrad/adagrad.h"
#include "common/optim/grouped_optimizer.h"
#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

// There is no weight decay, and all parameters share one learning rate. The parameters must be
// contiguous.
class Adagrad final : public GroupedOptimizer {
 public:
  struct Options {
    bool adaptive = true;  // If false, the update is plain SGD and has no state.
    double epsilon = 1e-10;
  };

  Adagrad(Options options, ParameterSet trained);

  void Update(const StepState& step) override { ApplyAdagrad(tensors_, RuleFor(step)); }
  void AddState(State& state) const override { state.Add("", parameter_state()); }

  // Returns this step's settings, for a caller that applies the same update to the rows of a sparse
  // gradient.
  AdagradStep RuleFor(const StepState& step) const {
    return {step.learning_rate, step.gradient_scale, step.apply, epsilon_};
  }

 private:
  const float epsilon_;
  std::vector<AdagradTensors> tensors_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_ADAGRAD_H_
