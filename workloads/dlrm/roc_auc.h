#ifndef TRAINMARK_WORKLOADS_DLRM_ROC_AUC_H_
#define TRAINMARK_WORKLOADS_DLRM_ROC_AUC_H_

#include <vector>

#include "absl/status/statusor.h"
#include "common/distributed/communicator.h"
#include "torch/types.h"

namespace trainmark::dlrm {

// The exact area under the ROC curve: the share of the pairs of a positive and a negative sample in
// which the positive one has the higher score. A tie counts as half. Give it logits, which stay
// apart where probabilities round to 0 or 1.
//
// A rank keeps five bytes for each of its samples, and the ranks exchange only the rarer class.
class RocAuc {
 public:
  // scores: [N]. labels: [N], true or not zero for a positive. Never waits for the device.
  void Add(const torch::Tensor& scores, const torch::Tensor& labels);

  // Collective. Bad input unless both classes occur, and an error if a score is NaN.
  absl::StatusOr<double> Compute(Communicator& communicator) const;

 private:
  std::vector<torch::Tensor> scores_;
  std::vector<torch::Tensor> positive_;
};

}  // namespace trainmark::dlrm

#endif  // TRAINMARK_WORKLOADS_DLRM_ROC_AUC_H_
