#include "workloads/dlrm/model/optimizer.h"

#include "common/parallel/parameter_set.h"
#include "workloads/dlrm/kernels/embedding.h"

namespace trainmark::dlrm {
namespace {

constexpr char kReplicatedTables[] = "replicated_tables";

ParameterSet DenseParameters(const torch::nn::Module& network, const Tables& tables) {
  ParameterSet parameters;
  if (tables.replicated().numel() > 0) parameters.Add(kReplicatedTables, tables.replicated());
  parameters.Add(network);
  return parameters;
}

}  // namespace

DlrmOptimizer::DlrmOptimizer(const OptimizerConfig& config, const torch::nn::Module& network,
                             Tables& tables)
    : tables_(tables),
      dense_({.adaptive = config.kind() == OptimizerConfig::adagrad, .epsilon = config.epsilon()},
             DenseParameters(network, tables)),
      owned_{tables.owned()} {
  if (config.kind() == OptimizerConfig::adagrad) owned_.squares = torch::zeros_like(owned_.weight);
}

torch::Tensor DlrmOptimizer::ShardedSquaredNorm() const {
  const auto [lookup, gradient] = tables_.Gradient();
  return SquaredNormOfRows(lookup, gradient);
}

void DlrmOptimizer::Update(const StepState& step) {
  dense_.Update(step);
  const auto [lookup, gradient] = tables_.Gradient();
  UpdateRows(lookup, gradient, owned_, dense_.RuleFor(step));
  tables_.ClearGradient();
}

// Each table's state is saved under its own name, so that a checkpoint loads under any plan.
void DlrmOptimizer::AddState(State& state) const {
  if (!owned_.squares.defined()) return;
  State dense;
  dense_.AddState(dense);
  // This tensor is empty if no table is replicated. Otherwise the loop replaces it.
  torch::Tensor replicated_squares = tables_.replicated().detach();
  for (const auto& [name, entry] : dense.tensors()) {
    if (name.starts_with(kReplicatedTables)) {
      replicated_squares = entry.value;
    } else {
      state.Add(name, entry.value);
    }
  }
  tables_.AddTo(state, replicated_squares, owned_.squares, "/squares");
}

}  // namespace trainmark::dlrm
