#include "common/optim/adamw.h"

#include <utility>

#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark {

AdamW::AdamW(Options options, ParameterSet trained)
    : GroupedOptimizer(std::move(trained), options.groups),
      options_(std::move(options)),
      tensors_(group_count()),
      updates_(parameters().begin()->local.new_zeros({}, torch::kLong)) {
  for (const Parameter& parameter : parameters()) {
    if (!parameter.trains()) continue;
    tensors_[parameter.group].push_back({parameter.local, NewState(parameter, "first"),
                                         NewState(parameter, "second"), parameter.rounded});
  }
  OnStateRestored();
}

void AdamW::Update(const StepState& step) {
  updates_.add_(step.apply);
  for (int group = 0; group < group_count(); ++group) {
    if (tensors_[group].empty()) continue;
    ApplyAdamW(tensors_[group], {.beta1 = options_.beta1,
                                 .beta2 = options_.beta2,
                                 .epsilon = options_.epsilon,
                                 .weight_decay = WeightDecayOf(group, options_.weight_decay),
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
