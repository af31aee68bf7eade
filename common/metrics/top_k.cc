#include "common/metrics/top_k.h"

#include "absl/log/absl_check.h"

namespace trainmark {

TopKAccuracy::TopKAccuracy(const std::vector<int64_t>& ks, torch::Device device)
    : ks_(torch::tensor(ks, device)), correct_(torch::zeros_like(ks_)) {}

void TopKAccuracy::Add(const torch::Tensor& scores, const torch::Tensor& labels) {
  const torch::Tensor label = labels.unsqueeze(1);
  const torch::Tensor label_score = scores.gather(1, label);
  const torch::Tensor lower_class = torch::arange(scores.size(1), labels.options()) < label;
  const torch::Tensor ahead =
      ((scores > label_score) | ((scores == label_score) & lower_class)).sum(1, true);
  correct_ += ((ahead < ks_) & ~scores.isnan().any(1, true)).sum(0);
  samples_ += labels.size(0);
}

std::vector<double> TopKAccuracy::Compute(Communicator& communicator) const {
  const torch::Tensor counts = torch::cat({correct_.cpu(), torch::tensor({samples_})});
  communicator.Sum(counts);
  const auto samples = counts[-1].item<double>();
  ABSL_CHECK_GT(samples, 0);
  std::vector<double> accuracies(ks_.size(0));
  for (int64_t i = 0; i < accuracies.size(); ++i)
    accuracies[i] = counts[i].item<double>() / samples;
  return accuracies;
}

}  // namespace trainmark
