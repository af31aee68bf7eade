#include "common/optim/momentum_optimizer.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "common/base/status.h"

namespace trainmark {

namespace {

torch::Tensor RateOf(const ParameterGroupConfig& group, const StepState& step) {
  const torch::Tensor scaled = step.learning_rate * group.rate_factor();
  if (!group.parallel_warmup()) return scaled;
  return scaled.add(step.warmup_left, group.rate_factor() - 1).clamp_min(0);
}

}  // namespace

MomentumOptimizer::MomentumOptimizer(MomentumOptimizerConfig config,
                                     const torch::nn::Module& module)
    : config_(std::move(config)), groups_(config_.groups_size() + 1) {
  for (const auto& parameter : module.named_parameters()) {
    if (!parameter->requires_grad()) continue;
    const auto group = std::ranges::find_if(config_.groups(), [&](const auto& candidate) {
      return fnmatch(candidate.names().c_str(), parameter.key().c_str(), 0) == 0;
    });
    const bool matrix = parameter->dim() > 1;
    MomentumSlot slot = {.weight = *parameter,
                         .velocity = torch::zeros_like(*parameter),
                         .weight_decay = matrix ? config_.weight_decay() : 0,
                         .adaptive = matrix};
    if (group != config_.groups().end() && group->has_weight_decay()) {
      slot.weight_decay = group->weight_decay();
    }
    parameters_.push_back(slot.weight);
    velocities_[parameter.key()] = slot.velocity;
    groups_[group - config_.groups().begin()].push_back(std::move(slot));
  }
}

absl::Status MomentumOptimizer::Validate() const {
  for (int i = 0; i < config_.groups_size(); ++i) {
    if (!groups_[i].empty()) continue;
    return BadInput("optimizer.groups: no parameter is left for '%s'; their names are like %s",
                    config_.groups(i).names(), velocities_.begin()->first);
  }
  return absl::OkStatus();
}

std::vector<torch::Tensor> MomentumOptimizer::ReplicatedParameters() const { return parameters_; }

void MomentumOptimizer::Update(const StepState& step) {
  for (int i = 0; i < groups_.size(); ++i) {
    if (groups_[i].empty()) continue;
    for (MomentumSlot& slot : groups_[i]) slot.gradient = slot.weight.grad();
    const torch::Tensor rate =
        i < config_.groups_size() ? RateOf(config_.groups(i), step) : step.learning_rate;
    ApplyMomentum(groups_[i], {.lars = config_.kind() == MomentumOptimizerConfig::lars,
                               .momentum = config_.momentum(),
                               .trust = config_.trust(),
                               .epsilon = config_.epsilon(),
                               .rate = rate,
                               .gradient_scale = step.gradient_scale,
                               .apply = step.apply});
  }
}

void MomentumOptimizer::AddState(State& state) const {
  for (const auto& [name, velocity] : velocities_) state.Add(name + "/velocity", velocity);
}

}  // namespace trainmark
