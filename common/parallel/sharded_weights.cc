#include "common/parallel/sharded_weights.h"

#include <algorithm>
#include <string_view>

#include "common/base/parallel.h"
#include "common/nn/module_path.h"

namespace trainmark {

Linear ShardedWeights::Add(const std::string& name, int64_t rows, int64_t columns, int block,
                           LinearKernel kernel) {
  const auto register_rows = [&](int64_t count) {
    const auto options =
        torch::dtype(frozen_ ? layout_.frozen_type : torch::kFloat).device(device_);
    return RegisterAt(model_, name, torch::empty({count, columns}, options))
        .set_requires_grad(!frozen_);
  };
  if (!is_sharded()) {
    Linear layer = {.weight = register_rows(rows), .kernel = kernel};
    if (layout_.type != torch::kFloat && layout_.has_gradients && !frozen_) {
      layer.rounded = rounded_[name] = torch::empty_like(layer.weight, layout_.type);
    }
    return layer;
  }
  const auto [rank, ranks] = layout_.groups->within().shard();
  const int64_t rows_per_rank = DivideRoundingUp(rows, ranks);
  const ShardedMatrix matrix = {
      .name = name,
      .rows_per_rank = rows_per_rank,
      .slice = register_rows(std::clamp<int64_t>(rows - rank * rows_per_rank, 0, rows_per_rank)),
      .whole = torch::empty(0, torch::dtype(layout_.type).device(device_)),
      .gradient_sink = torch::empty_strided({rows, columns}, {0, 0}, device_)};
  stages_.resize(std::max<size_t>(stages_.size(), block + 2));
  stages_[block + 1].push_back(matrix);
  return {.weight = matrix.gradient_sink, .kernel = kernel, .rounded = matrix.whole};
}

void ShardedWeights::Allocate() {
  if (!is_sharded()) return;
  CreateGatherer(/*share_memory=*/layout_.mode == Sharding::full);
  if (layout_.has_gradients && !frozen_) scatterer_.emplace(stages_, *layout_.groups);
}

void ShardedWeights::CreateGatherer(bool share_memory) {
  gatherer_.emplace(stages_, share_memory, layout_.groups->within());
}

ParameterSet ShardedWeights::Parameters() const {
  std::map<std::string_view, const ShardedMatrix*> matrices;
  for (const Stage& stage : stages_) {
    for (const ShardedMatrix& matrix : stage) matrices[matrix.name] = &matrix;
  }
  ParameterSet parameters(model_);
  for (Parameter& parameter : parameters) {
    if (rounded_.contains(parameter.name)) parameter.rounded = rounded_.at(parameter.name);
    if (!matrices.contains(parameter.name)) continue;
    const ShardedMatrix& matrix = *matrices.at(parameter.name);
    parameter.placement = Parameter::Placement::kSharded;
    parameter.global_shape[0] = matrix.rows();
    parameter.first_row =
        std::min(layout_.groups->within().shard().rank * matrix.rows_per_rank, matrix.rows());
    parameter.is_repeat = !layout_.groups->is_first_group();
  }
  return parameters;
}

Tensors ShardedWeights::RunBlock(int block, absl::FunctionRef<Tensors()> compute) {
  const int stage = block + 1;
  // The last blocks may have no matrices of their own.
  if (!is_sharded() || !all_gathered_.expired() || stage >= std::ssize(stages_)) return compute();
  if (block == 0) {
    // Outside a step, anything may have changed the slices since the last forward pass.
    if (!backward_stage_) gatherer_->Invalidate();
    gatherer_->Fetch(0);
  }
  gatherer_->Fetch(stage);
  if (stage + 1 < std::ssize(stages_)) gatherer_->Prefetch(stage + 1);
  Tensors outputs = compute();
  // Backward runs operators in the reverse of their order in forward. When it reaches any of these
  // outputs, it has therefore finished all later blocks and has not begun this one.
  for (const torch::Tensor& output : outputs) {
    if (!backward_stage_ || !output.requires_grad()) continue;
    output.register_hook([this, stage](const torch::Tensor&) { OnBackwardReaches(stage); });
  }
  return outputs;
}

void ShardedWeights::OnBackwardReaches(int stage) {
  if (stage >= *backward_stage_) return;
  backward_stage_ = stage;
  // A block whose outputs got no gradient leaves a gather that nothing has waited for.
  gatherer_->Wait();
  gatherer_->Fetch(stage);
  if (stage > 1) gatherer_->Prefetch(stage - 1);
  if (scatterer_) scatterer_->SendAfter(stage);
}

std::shared_ptr<void> ShardedWeights::GatherAll() {
  if (!is_sharded() || !all_gathered_.expired()) return all_gathered_.lock();
  // In the mode `optimizer` the buffers stay, since a graph may have captured their addresses. In
  // the mode `full` they move, so weights with gradients cannot be gathered like this.
  const bool borrows_memory = layout_.mode == Sharding::full;
  TORCH_CHECK(!borrows_memory || !layout_.has_gradients,
              "GatherAll is not for fully sharded weights that are being trained");
  if (borrows_memory) CreateGatherer(/*share_memory=*/false);
  gatherer_->Invalidate();
  for (int stage = 0; stage < std::ssize(stages_); ++stage) gatherer_->Fetch(stage);
  const std::shared_ptr<void> lease(this, [borrows_memory](ShardedWeights* weights) {
    if (borrows_memory) weights->CreateGatherer(/*share_memory=*/true);
  });
  all_gathered_ = lease;
  return lease;
}

void ShardedWeights::BeginPass(Pass pass) {
  TORCH_CHECK(all_gathered_.expired(), "the result of GatherAll must not outlive an evaluation");
  if (pass.is_first) gatherer_->Invalidate();
  // An optimizer freezes a matrix through its slice.
  for (const Stage& stage : stages_) {
    for (const ShardedMatrix& matrix : stage) {
      matrix.gradient_sink.set_requires_grad(matrix.slice.requires_grad());
    }
  }
  if (scatterer_) scatterer_->Begin(pass);
  backward_stage_ = std::ssize(stages_);
}

void ShardedWeights::FinishPass() {
  gatherer_->Wait();
  if (scatterer_) scatterer_->Finish();
  backward_stage_.reset();
}

}  // namespace trainmark
