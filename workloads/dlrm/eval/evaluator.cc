#include "workloads/dlrm/eval/evaluator.h"

#include "common/base/status.h"
#include "common/base/status_macros.h"

namespace trainmark::dlrm {

AucEvaluator::AucEvaluator(Model& model, int64_t batch_size, torch::Device device,
                           Communicator& communicator)
    : model_(model),
      batch_size_(batch_size),
      communicator_(communicator),
      summed_loss_(torch::zeros({}, torch::dtype(torch::kDouble).device(device))) {}

void AucEvaluator::Add(const Batch& batch) {
  // The all-to-all needs the same batch size on every rank, so a short batch is padded.
  const int64_t missing = communicator_.shard().world_size > 1 ? batch_size_ - batch.size() : 0;
  const torch::Tensor& own = batch["ids"];
  const torch::Tensor ids =
      missing == 0 ? own : torch::cat({own, own.new_zeros({missing, own.size(1)})});
  const torch::Tensor embedded = model_.tables.Embed(ids).slice(0, 0, batch.size());
  if (batch.size() == 0) return;
  const torch::Tensor logits =
      model_.network.Logits(model_.network.Bottom(batch["dense"]), embedded);
  auc_.Add(logits, batch["labels"]);
  summed_loss_ +=
      torch::binary_cross_entropy_with_logits(logits, batch["labels"], {}, {}, at::Reduction::None)
          .sum(torch::kDouble);
  samples_ += batch.size();
}

absl::StatusOr<Metrics> AucEvaluator::Finish() {
  const absl::StatusOr<double> auc = auc_.Compute(communicator_);
  TM_RETURN_IF_ERROR(At("the validation split", auc.status()));
  const torch::Tensor sums =
      torch::tensor({summed_loss_.item<double>(), 1.0 * samples_}, torch::kDouble);
  communicator_.Sum(sums);
  return Metrics{{"auc", *auc}, {"val_loss", (sums[0] / sums[1]).item<double>()}};
}

}  // namespace trainmark::dlrm
