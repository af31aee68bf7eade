#include "common/optim/momentum_optimizer.h"

#include <utility>

namespace trainmark {

MomentumOptimizer::MomentumOptimizer(MomentumOptimizerConfig config,
                                     const torch::nn::Module& module)
    : config_(std::move(config)) {
  for (const auto& parameter : module.named_parameters()) {
    const bool matrix = parameter->dim() > 1;
    names_.push_back(parameter.key());
    slots_.push_back({.weight = *parameter,
                      .velocity = torch::zeros_like(*parameter),
                      .weight_decay = matrix ? config_.weight_decay() : 0,
                      .adaptive = matrix});
  }
}

std::vector<torch::Tensor> MomentumOptimizer::ReplicatedParameters() const {
  std::vector<torch::Tensor> parameters;
  parameters.reserve(slots_.size());
  for (const MomentumSlot& slot : slots_) parameters.push_back(slot.weight);
  return parameters;
}

void MomentumOptimizer::Update(const StepState& step) {
  for (MomentumSlot& slot : slots_) slot.gradient = slot.weight.grad();
  ApplyMomentum(slots_, {.lars = config_.kind() == MomentumOptimizerConfig::lars,
                         .momentum = config_.momentum(),
                         .trust = config_.trust(),
                         .epsilon = config_.epsilon(),
                         .rate = step.learning_rate,
                         .gradient_scale = step.gradient_scale,
                         .apply = step.apply});
}

void MomentumOptimizer::AddState(State& state) const {
  for (size_t i = 0; i < slots_.size(); ++i) state.Add(names_[i] + "/velocity", slots_[i].velocity);
}

}  // namespace trainmark
