#include "common/optim/momentum_optimizer.h"

#include <utility>

#include "absl/log/absl_check.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

MomentumOptimizer::MomentumOptimizer(MomentumOptimizerConfig config, ParameterSet trained)
    : GroupedOptimizer(std::move(trained), config.groups()),
      config_(std::move(config)),
      slots_(group_count()) {
  for (const Parameter& parameter : parameters()) {
    if (!parameter.trains()) continue;
    ABSL_CHECK(!parameter.rounded.defined()) << "only AdamW keeps a rounded copy up to date";
    ABSL_CHECK(config_.kind() != MomentumOptimizerConfig::lars ||
               parameter.placement == Parameter::Placement::kReplicated);
    const bool matrix = parameter.local.dim() > 1;
    slots_[parameter.group].push_back(
        {.weight = parameter.local,
         .velocity = NewState(parameter, "velocity"),
         .weight_decay = WeightDecayOf(parameter.group, matrix ? config_.weight_decay() : 0),
         .adaptive = matrix});
  }
}

void MomentumOptimizer::Update(const StepState& step) {
  for (int group = 0; group < group_count(); ++group) {
    if (slots_[group].empty()) continue;
    for (MomentumSlot& slot : slots_[group]) slot.gradient = slot.weight.grad();
    ApplyMomentum(slots_[group], {.lars = config_.kind() == MomentumOptimizerConfig::lars,
                                  .momentum = config_.momentum(),
                                  .trust = config_.trust(),
                                  .epsilon = config_.epsilon(),
                                  .rate = LearningRateOf(group, step),
                                  .gradient_scale = step.gradient_scale,
                                  .apply = step.apply});
  }
}

}  // namespace trainmark
