// Computes "val_loss", the mean cross-entropy over all tokens in nats, and its exponential,
// "perplexity". With `mean_over_rows` it is the mean of each sample's mean, as MLPerf's LoRA has
// it.

#ifndef TRAINMARK_WORKLOADS_LLAMA_EVAL_EVALUATOR_H_
#define TRAINMARK_WORKLOADS_LLAMA_EVAL_EVALUATOR_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "common/train/evaluator.h"
#include "torch/types.h"
#include "workloads/llama/model/decoder.h"

namespace trainmark::llama {

class LossEvaluator final : public Evaluator {
 public:
  // `model` and `communicator` must outlive the evaluator.
  LossEvaluator(Decoder& model, torch::Device device, Communicator& communicator,
                bool mean_over_rows)
      : model_(model),
        communicator_(communicator),
        mean_over_rows_(mean_over_rows),
        sums_(torch::zeros(2, torch::dtype(torch::kDouble).device(device))) {}

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;

 private:
  Decoder& model_;
  Communicator& communicator_;
  const bool mean_over_rows_;
  const torch::Tensor sums_;  // The mean's numerator and denominator.
  std::shared_ptr<void> gathered_weights_;
};

}  // namespace trainmark::llama

#endif  // TRAINMARK_WORKLOADS_LLAMA_EVAL_EVALUATOR_H_
