#ifndef TRAINMARK_WORKLOADS_DLRM_EVAL_EVALUATOR_H_
#define TRAINMARK_WORKLOADS_DLRM_EVAL_EVALUATOR_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "common/metrics/roc_auc.h"
#include "common/train/workload.h"
#include "workloads/dlrm/model/model.h"

namespace trainmark::dlrm {

// Computes the metrics `auc`, the area under the ROC curve, and `val_loss`, the mean binary
// cross-entropy.
class AucEvaluator final : public Evaluator {
 public:
  // No batch may have more than `batch_size` samples.
  AucEvaluator(Model& model, int64_t batch_size, torch::Device device, Communicator& communicator);

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;
  void RunModel(const Batch& batch) override { model_.Logits(batch); }

 private:
  Model& model_;
  const int64_t batch_size_;
  Communicator& communicator_;
  RocAuc auc_;
  torch::Tensor summed_loss_;
  int64_t samples_ = 0;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_EVAL_EVALUATOR_H_
