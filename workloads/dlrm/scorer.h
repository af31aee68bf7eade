#ifndef TRAINMARK_WORKLOADS_DLRM_SCORER_H_
#define TRAINMARK_WORKLOADS_DLRM_SCORER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "common/train/workload.h"
#include "workloads/dlrm/model.h"
#include "workloads/dlrm/roc_auc.h"

namespace trainmark::dlrm {

// Gives `auc` and `val_loss`.
class Scorer final : public Evaluator {
 public:
  // No batch has more than `batch_size` samples.
  Scorer(Model& model, int64_t batch_size, torch::Device device, Communicator& communicator);

  void Add(const Batch& batch) override;
  absl::StatusOr<Metrics> Finish() override;

 private:
  Model& model_;
  const int64_t batch_size_;
  Communicator& communicator_;
  RocAuc auc_;
  torch::Tensor summed_loss_;
  int64_t samples_ = 0;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_SCORER_H_
