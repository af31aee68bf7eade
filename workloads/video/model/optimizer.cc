#include "workloads/video/model/optimizer.h"

#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark::video {
namespace {

ParameterSet InitializeFrom(const Transformer& start, const Transformer& trained) {
  const auto values = start.named_parameters();
  ParameterSet parameters = trained.weights().Parameters();
  for (const Parameter& parameter : parameters) {
    parameter.local.detach().copy_(values[parameter.name].detach());
  }
  return parameters;
}

}  // namespace

AveragingAdamW::AveragingAdamW(const OptimizerConfig& config, const Transformer& trained,
                               const Transformer& average)
    : trained_(InitializeFrom(average, trained)),
      adam_({config.beta1(), config.beta2(), config.epsilon(), config.weight_decay(),
             config.groups()},
            trained_),
      average_(trained, average, config.average_decay()) {}

void AveragingAdamW::Update(const StepState& step) {
  adam_.Update(step);
  average_.Update(adam_.updates(), step.apply);
}

void AveragingAdamW::AddState(State& state) const {
  adam_.AddState(state);
  for (const Parameter& parameter : trained_) {
    state.Add(parameter.name + "/trained", parameter.local, State::RowsOf(parameter));
  }
}

}  // namespace trainmark::video
