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
  const torch::Tensor losses = model_.TokenLosses(tokens, batch["labels"])
                                   .view_as(tokens)
                                   .sum(1, /*keepdim=*/false, torch::kDouble);
  const torch::Tensor counts = batch["counts"].to(torch::kDouble);
  const torch::Tensor rows = torch::stack({losses, counts});
  // The data sets have no sample without a label.
  sums_.add_((mean_over_rows_ ? rows / counts : rows).sum(1));
}

absl::StatusOr<Metrics> LossEvaluator::Finish() {
  gathered_weights_.reset();
  const torch::Tensor sums = sums_.cpu();
  communicator_.Sum(sums);
  const auto loss = (sums[0] / sums[1]).item<double>();
  return Metrics{{"val_loss", loss}, {"perplexity", std::exp(loss)}};
}

}  // namespace trainmark::llama
