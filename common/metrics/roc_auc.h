// The area under the ROC curve of a binary classifier, computed exactly over all ranks.

#ifndef TRAINMARK_COMMON_METRICS_ROC_AUC_H_
#define TRAINMARK_COMMON_METRICS_ROC_AUC_H_

#include <vector>

#include "absl/status/statusor.h"
#include "common/distributed/collectives/communicator.h"
#include "torch/types.h"

namespace trainmark {

// The AUC is the fraction of (positive, negative) pairs of samples in which the positive sample has
// the higher prediction. A tie counts as half. Pass logits as `scores`, because logits stay
// distinct where probabilities round to 0 or 1.
//
// Each rank stores five bytes per sample, and the ranks exchange only the samples of the rarer
// class.
class RocAuc {
 public:
  // scores: [N]. labels: [N], true or nonzero for a positive sample. Never waits for the device.
  void Add(const torch::Tensor& scores, const torch::Tensor& labels);

  // Collective. Returns bad input unless both classes occur, and an error if a prediction is NaN.
  absl::StatusOr<double> Compute(Communicator& communicator) const;

 private:
  std::vector<torch::Tensor> scores_;
  std::vector<torch::Tensor> positive_;
};

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_METRICS_ROC_AUC_H_
