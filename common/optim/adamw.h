// AdamW. common/kernels/adamw/adamw.h has the formulas.

#ifndef TRAINMARK_COMMON_OPTIM_ADAMW_H_
#define TRAINMARK_COMMON_OPTIM_ADAMW_H_

#include <map>
#include <utility>
#include <vector>

#include "common/kernels/adamw/adamw.h"
#include "common/optim/grouped_optimizer.h"
#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

// `weight_decay` applies to every parameter whose group does not set its own. The parameters must
// be contiguous. Each update also refreshes the parameters' `rounded` copies.
//
//   const AdamW::Options options = {.weight_decay = 0.1, .groups = config.groups()};
//   return OneOptimizer<AdamW>(options, model);
class AdamW final : public GroupedOptimizer {
 public:
  struct Options {
    double beta1 = 0.9;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    double weight_decay = 0;
    ParameterGroups groups = {};
    // If false, one-dimensional parameters have no weight decay unless their group sets one.
    bool decays_vectors = true;
  };

  AdamW(Options options, ParameterSet trained);

  void Update(const StepState& step) override;
  void OnStateRestored() override;
  void AddState(State& state) const override;

  // The number of updates applied so far, as an int64 scalar on the device. Skipped steps, such as
  // after an overflow, do not count.
  const torch::Tensor& updates() const { return updates_; }

 private:
  const Options options_;
  // By group, and by weight decay within it.
  std::map<std::pair<int, double>, std::vector<AdamTensors>> tensors_;
  const torch::Tensor updates_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_OPTIM_ADAMW_H_
