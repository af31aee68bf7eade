#include "common/metrics/roc_auc.h"

#include <cstdint>

#include "common/base/status.h"
#include "common/distributed/watchdog/blame.h"

namespace trainmark {

void RocAuc::Add(const torch::Tensor& scores, const torch::Tensor& labels) {
  scores_.push_back(scores.to(torch::kFloat, /*non_blocking=*/false, /*copy=*/true));
  positive_.push_back(labels != 0);
}

absl::StatusOr<double> RocAuc::Compute(Communicator& communicator) const {
  const torch::Tensor counts = torch::zeros(3, torch::kLong);
  for (size_t i = 0; i < scores_.size(); ++i) {
    counts.add_(
        torch::stack({positive_[i].sum(), (~positive_[i]).sum(), scores_[i].isnan().sum()}).cpu());
  }
  communicator.Sum(counts);
  const auto positives = counts[0].item<int64_t>();
  const auto negatives = counts[1].item<int64_t>();
  if (const auto unordered = counts[2].item<int64_t>(); unordered > 0) {
    return MarkShared(absl::OutOfRangeError(absl::StrCat("AUC: ", unordered, " scores are NaN")));
  }
  if (positives == 0 || negatives == 0) {
    return MarkShared(
        BadInput("AUC needs both classes, and %d samples are positive and %d negative", positives,
                 negatives));
  }

  const bool rare = positives <= negatives;
  std::vector<torch::Tensor> own_rare = {torch::empty(0)};
  for (size_t i = 0; i < scores_.size(); ++i) {
    own_rare.push_back(scores_[i].masked_select(positive_[i] == rare).cpu());
  }
  torch::Tensor sorted = communicator.GatherRows(torch::cat(own_rare));
  if (!scores_.empty()) sorted = std::get<0>(sorted.to(scores_[0].device()).sort());

  // Counts the pairs in which the sample of the common class has the higher prediction. Each pair
  // counts 2 and each tie counts 1, so that the total is an integer.
  const torch::Tensor wins = torch::zeros(1, torch::kLong);
  for (size_t i = 0; i < scores_.size(); ++i) {
    const torch::Tensor common = scores_[i].masked_select(positive_[i] != rare);
    for (const bool with_ties : {false, true}) {
      wins.add_(torch::searchsorted(sorted, common, /*out_int32=*/false, with_ties).sum().cpu());
    }
  }
  communicator.Sum(wins);
  const int64_t pairs = 2 * positives * negatives;
  return static_cast<double>(rare ? pairs - wins.item<int64_t>() : wins.item<int64_t>()) / pairs;
}

}  // namespace trainmark
