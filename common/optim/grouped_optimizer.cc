#include "common/optim/grouped_optimizer.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/parallel/gradient_norm.h"

namespace trainmark {

GroupedOptimizer::GroupedOptimizer(ParameterSet parameters, ParameterGroups groups)
    : parameters_(std::move(parameters)),
      groups_(std::move(groups)),
      group_is_used_(group_count()) {
  for (Parameter& parameter : parameters_) {
    const auto group = std::ranges::find_if(groups_, [&](const ParameterGroupConfig& candidate) {
      return fnmatch(candidate.names().c_str(), parameter.name.c_str(), 0) == 0;
    });
    parameter.group = group - groups_.begin();
    const bool frozen = group != groups_.end() && group->frozen();
    if (frozen) parameter.local.requires_grad_(false);
    if (frozen || parameter.trains()) group_is_used_[parameter.group] = true;
  }
}

absl::Status GroupedOptimizer::Validate() const {
  const auto trained = std::ranges::find_if(parameters_, &Parameter::trains);
  if (trained == parameters_.end()) return BadInput("optimizer.groups: every parameter is frozen");
  for (int i = 0; i < groups_.size(); ++i) {
    if (group_is_used_[i]) continue;
    return BadInput("optimizer.groups: no parameter is left for '%s'; their names are like %s",
                    groups_[i].names(), trained->name);
  }
  return absl::OkStatus();
}

std::vector<torch::Tensor> GroupedOptimizer::ReplicatedParameters() const {
  return parameters_.Trained(Parameter::Placement::kReplicated);
}

torch::Tensor GroupedOptimizer::ShardedSquaredNorm() const {
  std::vector<torch::Tensor> gradients;
  torch::Tensor none_here;
  for (const Parameter& parameter : parameters_) {
    if (!parameter.trains() || parameter.placement != Parameter::Placement::kSharded) continue;
    if (!parameter.is_repeat && parameter.local.numel() > 0) {
      gradients.push_back(parameter.local.grad());
    } else if (!none_here.defined()) {
      none_here = parameter.local.new_zeros({});
    }
  }
  return gradients.empty() ? none_here : SquaredNorm(gradients);
}

torch::Tensor GroupedOptimizer::LearningRateOf(int group, const StepState& step) const {
  if (group == groups_.size()) return step.learning_rate;
  const ParameterGroupConfig& config = groups_[group];
  torch::Tensor scaled = step.learning_rate * config.rate_factor();
  if (!config.parallel_warmup()) return scaled;
  return scaled.add(step.warmup_left, config.rate_factor() - 1).clamp_min(0);
}

double GroupedOptimizer::WeightDecayOf(int group, double otherwise) const {
  const bool has_own = group < groups_.size() && groups_[group].has_weight_decay();
  return has_own ? groups_[group].weight_decay() : otherwise;
}

torch::Tensor GroupedOptimizer::NewState(const Parameter& parameter, std::string_view kind) {
  torch::Tensor zeros = torch::zeros_like(parameter.local);
  state_.Add(absl::StrCat(parameter.name, "/", kind), zeros, State::RowsOf(parameter));
  return zeros;
}

}  // namespace trainmark
