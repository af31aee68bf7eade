#include "common/optim/adamw.h"

#include <utility>

#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

AdamW::AdamW(Options options, ParameterSet trained)
    : GroupedOptimizer(std::move(trained), options.groups),
      options_(std::move(options)),

      updates_(parameters().begin()->local.new_zeros({}, torch::kLong)) {
  for (const Parameter& parameter : parameters()) {
    if (!parameter.trains()) continue;
    const bool decays = options_.decays_vectors || parameter.local.dim() > 1;
    const double decay = WeightDecayOf(parameter.group, decays ? options_.weight_decay : 0);
    tensors_[{parameter.group, decay}].push_back({parameter.local, NewState(parameter, "first"),
                                                  NewState(parameter, "second"),
                                                  parameter.rounded});
  }
  OnStateRestored();
}

void AdamW::Update(const StepState& step) {
  updates_.add_(step.apply);
  for (const auto& [kind, tensors] : tensors_) {
    const auto [group, weight_decay] = kind;
    ApplyAdamW(tensors, {.beta1 = options_.beta1,
                         .beta2 = options_.beta2,
                         .epsilon = options_.epsilon,
                         .weight_decay = weight_decay,
                         .rate = LearningRateOf(group, step),
                         .gradient_scale = step.gradient_scale,
                         .apply = step.apply,
                         .updates = updates_});
  }
}

void AdamW::OnStateRestored() {
  for (const Parameter& parameter : parameters()) {
    if (parameter.rounded.defined()) parameter.rounded.copy_(parameter.local.detach());
  }
}

void AdamW::AddState(State& state) const {
  state.Add("updates", updates_);
  state.Add("", parameter_state());
}

}  // namespace trainmark
