#include "workloads/video/model/optimizer.h"

#include "common/optim/step_state.h"
#include "common/parallel/parameter_set.h"

namespace trainmark::video {
namespace {

ParameterSet InitializeFrom(const torch::nn::Module& start, const torch::nn::Module& trained,
                            const std::map<std::string, torch::Tensor>& rounded) {
  const auto values = start.named_parameters();
  ParameterSet parameters(trained);
  for (Parameter& parameter : parameters) {
    parameter.local.detach().copy_(values[parameter.name].detach());
    if (rounded.contains(parameter.name)) parameter.rounded = rounded.at(parameter.name);
  }
  return parameters;
}

}  // namespace

AveragingAdamW::AveragingAdamW(const OptimizerConfig& config, const torch::nn::Module& trained,
                               const torch::nn::Module& average,
                               const std::map<std::string, torch::Tensor>& rounded)
    : trained_(trained),
      adam_({config.beta1(), config.beta2(), config.epsilon(), config.weight_decay(),
             config.groups()},
            InitializeFrom(average, trained, rounded)),
      average_(trained, average, config.average_decay()) {}

void AveragingAdamW::Update(const StepState& step) {
  adam_.Update(step);
  average_.Update(adam_.updates(), step.apply);
}

void AveragingAdamW::AddState(State& state) const {
  adam_.AddState(state);
  for (const auto& parameter : trained_.named_parameters())
    state.Add(parameter.key() + "/trained", parameter.value());
}

}  // namespace trainmark::video
