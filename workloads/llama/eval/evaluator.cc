#include "workloads/llama/eval/evaluator.h"

#include <cmath>

namespace trainmark::llama {

void LossEvaluator::Add(const Batch& batch) {
  if (model_.weights().has_room_for_all()) gathered_weights_ = model_.weights().GatherAll();
  const torch::Tensor& tokens = batch["tokens"];
  if (batch.size() == 0) {
    // The other ranks need this rank's slices of the weights for their own forward passes.
    const torch::Tensor one_token = tokens.new_zeros({1, 1});
    if (!model_.weights().has_room_for_all()) model_.TokenLosses(one_token, one_token);
    return;
  }
  const torch::Tensor losses = model_.TokenLosses(tokens.slice(1, 0, -1), tokens.slice(1, 1));
  loss_.add_(losses.sum(torch::kDouble));
  tokens_ += losses.numel();
}

absl::StatusOr<Metrics> LossEvaluator::Finish() {
  gathered_weights_.reset();
  const torch::Tensor sums = torch::constant_pad_nd(loss_.cpu(), {0, 1}, tokens_);
  communicator_.Sum(sums);
  const auto loss = (sums[0] / sums[1]).item<double>();
  return Metrics{{"val_loss", loss}, {"perplexity", std::exp(loss)}};
}

}  // namespace trainmark::llama
