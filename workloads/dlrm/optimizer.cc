#include "workloads/dlrm/optimizer.h"

#include <string>
#include <utility>

#include "workloads/dlrm/kernels/embedding.h"

namespace trainmark::dlrm {

DlrmOptimizer::DlrmOptimizer(OptimizerConfig config, const torch::nn::Module& network,
                             Tables& tables)
    : config_(std::move(config)),
      network_(network),
      tables_(tables),
      owned_(Train(tables.owned())),
      replicated_(Train(tables.replicated())) {
  if (replicated_.weight.numel() > 0) dense_.push_back(replicated_);
  for (const torch::Tensor& parameter : network.parameters()) dense_.push_back(Train(parameter));
}

Trained DlrmOptimizer::Train(const torch::Tensor& weight) const {
  if (config_.kind() == OptimizerConfig::sgd) return {weight};
  return {weight, torch::zeros_like(weight)};
}

std::vector<torch::Tensor> DlrmOptimizer::ReplicatedParameters() const {
  std::vector<torch::Tensor> weights;
  weights.reserve(dense_.size());
  for (const Trained& trained : dense_) weights.push_back(trained.weight);
  return weights;
}

torch::Tensor DlrmOptimizer::ShardedSquaredNorm() const {
  const auto [lookup, gradient] = tables_.Gradient();
  return SquaredNormOfRows(lookup, gradient);
}

void DlrmOptimizer::Update(const StepState& step) {
  const UpdateStep update = {step.learning_rate, step.gradient_scale, step.apply,
                             static_cast<float>(config_.epsilon())};
  UpdateDense(dense_, update);
  const auto [lookup, gradient] = tables_.Gradient();
  UpdateRows(lookup, gradient, owned_, update);
  tables_.ClearGradient();
}

void DlrmOptimizer::AddState(State& state) const {
  if (config_.kind() == OptimizerConfig::sgd) return;
  const std::string suffix = "/squares";
  tables_.AddTo(state, replicated_.squares, owned_.squares, suffix);
  const auto named = network_.named_parameters();
  for (auto trained = dense_.end() - named.size(); const auto& parameter : named) {
    state.Add(parameter.key() + suffix, trained++->squares);
  }
}

}  // namespace trainmark::dlrm
